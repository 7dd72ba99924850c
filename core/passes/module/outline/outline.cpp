// Outlining: extracts repeated instruction sequences (runs) into new functions.
//
//   RUN($a, 1) ... RUN($b, 2)  =>  (call $f $a 1) ... (call $f $b 2), and (func $f (param $x $k) RUN($x, $k))
//
// A run may contain whole constructs, but no outward branch, return or tail call. Control therefore exits only at its
// end or by a trap or exception, which propagates through a call unchanged. Effect order is preserved. Consumed stack
// values, locals read and differing constants become arguments. Produced stack values and live-out written locals
// become results. A write visible to a handler is never outlined, since an exception would skip the copy back.
#include <algorithm>
#include <cmath>
#include <queue>

#include "passes/module/outline/call_costs.h"
#include "passes/module/outline/extraction.h"
#include "passes/module/outline/search.h"
#include "passes/module/passes.h"
#include "support/sort.h"
#include "wasm/limits.h"
#include "wasm/origins.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace wasm;
using namespace outlining;

const Rewrite kRepeatedRun(kOutline, "repeated-run",
                           "A run of instructions that repeats became a call to one copy of it.");

/// The second round searches only the new functions and this many instructions before each call to them.
constexpr u32 kLookbackInstructions = 8;
/// The search needs about 50 bytes per instruction, so larger modules are partitioned. Equal functions outlined from
/// different partitions are merged afterwards.
constexpr u64 kMaxPartitionInstructions = 5'000'000;

/// One search for repeats, followed by greedy selection.
class Round {
 public:
  Round(const ModuleContext& context, FunctionRef<bool(u32)> isIncluded)
      : context_(context), sequence_(module_, costModel_.computeCallSizes(), isIncluded) {}

  /// Outlines from the functions with an index of at least `firstNew`, and from the code around calls to them.
  void outlineRepeats(u32 firstNew) {
    findStarts(firstNew);
    repeats_ = findRepeats(sequence_, costModel_.getCosts(), starts_);
    for (u32 index = 0; index < repeats_.size(); ++index) queue_.push(computePriority(index));
    while (!queue_.empty() && isWithinLimits()) {
      const u32 index = static_cast<u32>(queue_.top());
      queue_.pop();
      tryOutlineRepeat(index);
    }
    for (Function& function : newFunctions_)
      addFunction(module_, "outlined." + std::to_string(module_.nextIds[Space::Function]), std::move(function));
    sortAscending(sites_, &Site::start);
    for (std::span<const Site> remaining = sites_; !remaining.empty();) remaining = rewriteFunction(remaining);
  }

 private:
  struct Site {
    u32 start;
    u32 length;
    u32 first;  ///< Start of its call sequence in `calls_`.
    u32 size;
  };

  void findStarts(u32 firstNew) {
    if (firstNew == 0) starts_.reserve(sequence_.size());
    u32 next = 0;
    const auto addStarts = [&](u32 from, u32 end) {
      for (next = std::max(next, from); next < end; ++next)
        if (sequence_.symbols[next].role != Role::Barrier) starts_.push_back(next);
    };
    const u32 newCodeStart = sequence_.functionStarts[firstNew];
    for (u32 position = 0; position < newCodeStart; ++position) {
      const u32 callee = sequence_.getTokenInfo(position).callee;
      if (callee != kNone && callee >= firstNew)
        addStarts(position - std::min(position, kLookbackInstructions), position + 1);
    }
    addStarts(newCodeStart, sequence_.size());
  }

  bool isWithinLimits() const {
    return module_.functions.size() + newFunctions_.size() < kMaxFunctions.engineMax &&
           module_.types.size() < kMaxTypes.engineMax && module_.globals.size() + 2 * kMaxSlots < kMaxGlobals.engineMax;
  }

  /// Returns the queue key of repeat `index`, balancing saving per call (long runs) and per instruction (dense runs).
  u64 computePriority(u32 index) const {
    const Repeat& repeat = repeats_[index];
    const auto score = static_cast<float>(static_cast<double>(repeat.saving) / repeat.sites / std::sqrt(repeat.length));
    return u64{std::bit_cast<u32>(score)} << 32 | index;
  }

  /// Rebuilds `pattern_` from the occurrences of `repeat` that overlap no outlined run. Returns false on failure.
  bool rebuildPattern(const Repeat& repeat) {
    available_.clear();
    for (const u32 start : std::span(starts_).subspan(repeat.first, repeat.size))
      if (std::ranges::none_of(std::span(isOutlined_).subspan(start, repeat.length), std::identity()))
        available_.push_back(start);
    if (available_.size() < 2) return false;
    sortAscending(available_);
    pattern_.state = {};
    for (u32 offset = 0; offset < repeat.length; ++offset) {
      const Symbol first = sequence_.symbols[available_[0] + offset];
      const auto isDifferent = [&](u32 start) { return sequence_.symbols[start + offset].token != first.token; };
      const bool varies = first.role == Role::Constant && std::ranges::any_of(available_, isDifferent);
      if (!pattern_.tryExtendRun(available_[0], varies)) return false;
    }
    return true;
  }

  void tryOutlineRepeat(u32 index) {
    Repeat& repeat = repeats_[index];
    if (!rebuildPattern(repeat)) return;
    chosen_.clear();
    const Pattern::CostEstimate estimate = pattern_.estimateCost(available_, costModel_.getCosts(), &chosen_);
    if (estimate.saving <= 0) return;
    repeat.saving = estimate.saving;
    repeat.sites = estimate.sites;
    if (!queue_.empty() && computePriority(index) < queue_.top()) return queue_.push(computePriority(index));
    Extraction extraction(module_, sequence_, pattern_, estimate, chosen_);
    if (extraction.isLegal() && estimate.saving > extraction.computeDeclarationSize(scratch_))
      extractFunction(extraction, repeat.length);
  }

  void extractFunction(Extraction& extraction, u32 length) {
    const u32 callee = count(module_.functions) + count(newFunctions_);
    newFunctions_.push_back(extraction.createFunction(module_, scratch_));
    costModel_.addFunction(count(chosen_));
    for (const u32 start : chosen_) {
      const u32 first = count(calls_);
      extraction.emitCall(start, callee, calls_);
      sites_.push_back({start, length, first, count(calls_) - first});
      std::fill_n(isOutlined_.begin() + start, length, 1);
    }
  }

  void recordOutlining(const Function& function, std::span<const Instruction> before, std::span<Instruction> after) {
    Instruction& call = *std::ranges::find(after, Op::Call, &Instruction::op);
    if (context_.policy.debugCopy) {
      std::vector<u32> origins;
      for (const Instruction& inst : before) origins.push_back(inst.origin);
      call.origin = module_.origins->recordOutlining(call.origin, std::move(origins));
    }
    context_.remarks.record(kRepeatedRun, {function.id, call.origin}, [&] {
      Change change{toText(module_, function.code, before), toText(module_, function.code, after)};
      change.otherFunction = module_.functions[call.index].id;
      for (const Instruction& inst : after) change.saved -= static_cast<i32>(getEncodedSize(function.code, inst));
      for (const Instruction& inst : before) {
        change.saved += static_cast<i32>(getEncodedSize(function.code, inst));
        const u32 offset = module_.getInputOffset(inst.origin);
        if (offset != kNone && offset != module_.getInputOffset(call.origin) &&
            !std::ranges::contains(change.otherOrigins, offset))
          change.otherOrigins.push_back(offset);
      }
      return change;
    });
  }

  /// Rewrites the function that contains `sites[0]`, and returns the suffix of `sites` in later functions.
  std::span<const Site> rewriteFunction(std::span<const Site> sites) {
    const u32 index = sequence_.findFunction(sites[0].start);
    const u32 base = sequence_.functionStarts[index];
    Function& function = module_.functions[index];
    const std::vector<Instruction> old = std::exchange(function.code.instructions, {});
    std::vector<Instruction>& code = function.code.instructions;
    code.reserve(old.size());
    u32 copied = 0;
    const auto copyOldCode = [&](u32 end) { code.insert(code.end(), old.begin() + copied, old.begin() + end); };
    for (; !sites.empty() && sites[0].start - base < old.size(); sites = sites.subspan(1)) {
      const u32 offset = sites[0].start - base;
      const std::span<Instruction> call = std::span(calls_).subspan(sites[0].first, sites[0].size);
      recordOutlining(function, std::span(old).subspan(offset, sites[0].length), call);
      copyOldCode(offset);
      code.insert(code.end(), call.begin(), call.end());
      copied = offset + sites[0].length;
    }
    copyOldCode(count(old));
    return sites;
  }

  const ModuleContext& context_;
  Module& module_ = context_.module;
  /// Globals for extra results without multi-value. Per round, since a later round may outline code where one is live.
  ScratchGlobals scratch_{module_, "scratch."};
  CallCostModel costModel_{module_, context_.policy.outline == OutlineMode::All};
  Sequence sequence_;
  Pattern pattern_{sequence_};
  std::vector<u32> starts_;
  std::vector<Repeat> repeats_;
  std::priority_queue<u64> queue_;  ///< Score in the high 32 bits, repeat index in the low 32 bits.
  std::vector<u8> isOutlined_ = std::vector<u8>(sequence_.size());
  std::vector<u32> available_;
  std::vector<u32> chosen_;
  std::vector<Function> newFunctions_;
  std::vector<Site> sites_;
  std::vector<Instruction> calls_;
};

Changes runOutline(Compilation& compilation) {
  auto& [module, policy, remarks, progress] = static_cast<ModuleContext&>(compilation);
  if (module.functions.empty() || !policy.isEnabled(kRepeatedRun)) return {};
  const u32 oldCount = count(module.functions);
  u64 total = 0;
  for (const Function& function : module.functions) total += function.code.instructions.size();
  progress.setTotalWork(total);
  const u64 partitionSize = total / (total / kMaxPartitionInstructions + 1) + 1;
  for (u32 first = 0, end = 0; first < oldCount; first = end) {
    u64 length = 0;
    while (end < oldCount && length < partitionSize) length += module.functions[end++].code.instructions.size();
    const u32 firstNew = count(module.functions);
    const auto isIncluded = [&](u32 function) { return (first <= function && function < end) || function >= firstNew; };
    Round(compilation, isIncluded).outlineRepeats(0);
    if (module.functions.size() > firstNew) Round(compilation, isIncluded).outlineRepeats(firstNew);
    progress.advanceWork(length);
  }
  return toChanges(module.functions.size() > oldCount);
}

}  // namespace

const ModulePass kOutline{{"outline", "Moves code that repeats into functions of its own."}, runOutline};

}  // namespace whittle::passes
