// Each write starts a web, and the webs of a local are merged at each control-flow merge where it is live. Merging two
// webs of the same local is always sound, so it is the conservative fallback.
#include "analysis/local_webs.h"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "analysis/live_locals.h"
#include "support/union_find.h"

namespace whittle::analysis {
namespace {

using namespace wasm;
using Name = Id<struct NameTag>;
/// The current web of each tracked local, indexed by its liveness bit.
using Names = std::array<Name, LiveLocals::kUntracked>;

constexpr u64 kTracked = makeLowMask(LiveLocals::kUntracked);
/// Each conflict uses about 40 bytes of memory.
constexpr u64 kMaxConflicts = 1 << 21;

/// `Name(i)` represents the value of local `i` on function entry.
class WebFinder {
 public:
  WebFinder(const Code& code, std::span<const ValType> locals) : code_(code), locals_(locals) {
    if (countConflicts() > kMaxConflicts) std::ranges::fill(live_.localBits, LiveLocals::kUntracked);
    for (u32 local = 0; local < locals.size(); ++local) {
      nameLocals_.push_back(local);
      if (live_.localBits[local] != LiveLocals::kUntracked) current_[live_.localBits[local]] = Name(local);
    }
    initializing_ = current_;
    frames_.emplace_back();
    for (u32 index = 0; index + 1 < code.instructions.size(); ++index) {
      if (const Op op = code.instructions[index].op; accessesLocal(op)) {
        visitAccess(index);
      } else if (!getOpcodeInfo(op).hasFixedType || op == Op::Unreachable) {
        visitControl(index);
      }
    }
  }

  LocalWebs buildWebs(u32 paramCount) {
    LocalWebs result;
    std::vector<u32> webIndices(nameLocals_.size(), kNone);
    const auto getWebIndex = [&](Name name) {
      u32& web = webIndices[sets_.find(name).index];
      if (web == kNone) {
        web = count(result.webs);
        result.webs.push_back({nameLocals_[name.index], LocalWebs::AllocationConstraint::Unconstrained});
      }
      return web;
    };
    for (const Name name : accesses_) result.accessWebs.push_back(getWebIndex(name));
    std::vector<Name> onEntry;
    for (u32 local = 0; local < locals_.size(); ++local) {
      using enum LocalWebs::AllocationConstraint;
      const u32 web = webIndices[sets_.find(Name(local)).index];
      const u8 bit = live_.localBits[local];
      if (web == kNone) continue;
      if (bit == LiveLocals::kUntracked) {
        result.webs[web].constraint = Exclusive;
        continue;
      }
      if ((live_.liveBefore[0] >> bit & 1) == 0 && locals_[local].isDefaultable()) continue;
      result.webs[web].constraint = local < paramCount ? Parameter : NoParameter;
      for (const Name other : onEntry) conflicts_.emplace_back(other, Name(local));
      onEntry.emplace_back(local);
    }
    for (auto& [left, right] : conflicts_)
      std::tie(left.index, right.index) = std::pair(getWebIndex(left), getWebIndex(right));
    result.neighbours = Buckets<u32>(count(result.webs), [&](auto add) {
      for (const auto [left, right] : conflicts_) {
        add(left.index, right.index);
        add(right.index, left.index);
      }
    });
    return result;
  }

 private:
  struct Frame {
    Op op = Op::Block;
    bool isTargeted = false;
    u64 liveAtLabel = 0;
    size_t undoHeight = 0;
    Names atLabel;
    Names onEntry;
  };

  u64 countConflicts() const {
    if (u64{count(code_.instructions)} * LiveLocals::kUntracked <= kMaxConflicts) return 0;
    u64 conflicts = 0;
    for (u32 index = 0; index < code_.instructions.size(); ++index)
      if (const Op op = code_.instructions[index].op; op == Op::LocalSet || op == Op::LocalTee)
        conflicts += std::popcount(live_.liveBefore[index + 1] & tracked_);
    return conflicts;
  }

  void visitAccess(u32 index) {
    const Instruction& instruction = code_.instructions[index];
    const u8 bit = live_.localBits[instruction.index];
    if (bit == LiveLocals::kUntracked) return accesses_.push_back(Name(instruction.index));
    const bool needsWrite = !locals_[instruction.index].isDefaultable();
    if (instruction.op == Op::LocalGet) {
      if (needsWrite) sets_.unite(initializing_[bit], current_[bit]);
      return accesses_.push_back(current_[bit]);
    }
    // A local that a handler reads stays in one web throughout the try body.
    if (!live_.isWriteLiveInHandler[index]) {
      current_[bit] = Name(count(nameLocals_));
      nameLocals_.push_back(instruction.index);
    }
    if (needsWrite) undo_.emplace_back(bit, std::exchange(initializing_[bit], current_[bit]));
    for (u64 others = live_.liveBefore[index + 1] & tracked_ & ~(u64{1} << bit); others != 0; others &= others - 1)
      conflicts_.emplace_back(current_[bit], current_[std::countr_zero(others)]);
    accesses_.push_back(current_[bit]);
  }

  void mergeIntoLabel(const Names& names, Frame& target) {
    if (!std::exchange(target.isTargeted, true)) target.atLabel = names;
    for (u64 bits = target.liveAtLabel; bits != 0; bits &= bits - 1)
      if (const int bit = std::countr_zero(bits); target.atLabel[bit] != names[bit])
        sets_.unite(target.atLabel[bit], names[bit]);
  }

  void visitBranch(u32 label) {
    if (isReachable_) mergeIntoLabel(current_, frames_[frames_.size() - 1 - label]);
  }

  void leaveArm() {
    if (frames_.back().op != Op::Loop) visitBranch(0);
    for (; undo_.size() > frames_.back().undoHeight; undo_.pop_back())
      initializing_[undo_.back().first] = undo_.back().second;
  }

  void openConstruct(u32 index) {
    const Op op = code_.instructions[index].op;
    if (op == Op::TryTable)
      for (const Catch& clause : code_.getCatches(code_.instructions[index])) visitBranch(clause.label);
    frames_.push_back({.op = op,
                       .isTargeted = op == Op::Loop,
                       .liveAtLabel = live_.liveBefore[op == Op::Loop ? index : matchingEnds_[index]] & tracked_,
                       .undoHeight = undo_.size(),
                       .atLabel = current_,
                       .onEntry = current_});
  }

  void closeConstruct() {
    leaveArm();
    Frame& frame = frames_.back();
    if (frame.op == Op::If) mergeIntoLabel(frame.onEntry, frame);
    if (frame.op != Op::Loop) {
      isReachable_ = frame.isTargeted;
      current_ = frame.atLabel;
    }
    frames_.pop_back();
  }

  void visitControl(u32 index) {
    const Instruction& instruction = code_.instructions[index];
    const Op op = instruction.op;
    if (opensConstruct(op)) return openConstruct(index);
    if (closesConstruct(op)) return closeConstruct();
    if (startsArm(op)) {
      leaveArm();
      frames_.back().op = op;
      current_ = frames_.back().onEntry;
      isReachable_ = true;
    } else if (op == Op::BrTable) {
      for (const u32 label : code_.getLabels(instruction)) visitBranch(label);
    } else if (hasLabel(op) && op != Op::Rethrow) {
      visitBranch(instruction.index);
    }
    if (neverFallsThrough(op)) isReachable_ = false;
  }

  const Code& code_;
  std::span<const ValType> locals_;
  std::vector<u32> matchingEnds_ = pairConstructs(code_);
  LiveLocals live_ = findLiveLocals(code_, locals_, matchingEnds_, WritePolicy::Preserved);
  u64 tracked_ = kTracked & makeLowMask(count(locals_));
  UnionFind<Name> sets_{count(locals_)};
  std::vector<u32> nameLocals_;  ///< Indexed by `Name`.
  std::vector<Name> accesses_;
  std::vector<std::pair<Name, Name>> conflicts_;
  std::vector<Frame> frames_;
  Names current_;
  /// For each non-defaultable local, the write that initializes it for validation. Reads must share that write's web.
  Names initializing_;
  std::vector<std::pair<u8, Name>> undo_;
  bool isReachable_ = true;
};

}  // namespace

LocalWebs findWebs(const Code& code, std::span<const ValType> locals, u32 paramCount) {
  return WebFinder(code, locals).buildWebs(paramCount);
}

}  // namespace whittle::analysis
