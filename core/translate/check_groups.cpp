#include "translate/check_groups.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "ir/operators.h"
#include "support/buckets.h"
#include "translate/branch_labels.h"
#include "wasm/stack_effect.h"

namespace whittle::translate {
namespace {

using enum wasm::Op;

constexpr u32 kMaxSlots = 32;
constexpr u32 kGroupSetupCost = 3;

/// Returns the first element of `positions` greater than `position`, or `kNone`.
u32 findNextPosition(std::span<const u32> positions, u32 position) {
  const auto found = std::ranges::upper_bound(positions, position);
  return found == positions.end() ? kNone : *found;
}

class CheckGroupFinder {
 public:
  CheckGroupFinder(const Scope& scope, const wasm::Code& code, u32 localCount, std::span<const u32> matchingEnds)
      : module_(scope.module), code_(code), matchingEnds_(matchingEnds), writes_(localCount, [&](const auto& add) {
          for (u32 position = 0; position < code.instructions.size(); ++position)
            if (const Instruction& instruction = code.instructions[position];
                instruction.op == LocalSet || instruction.op == LocalTee)
              add(instruction.index, position);
        }) {
    for (u32 position = 0; position < code.instructions.size(); ++position)
      if (scope.mayGrow(code.instructions[position])) growPositions_.push_back(position);
    result_.indices.assign(code.instructions.size(), kNone);
  }

  BoundsCheckGroups scanFunction() && {
    firstBranches_.push_back(kNone);
    for (u32 position = 0; position < code_.instructions.size(); ++position) {
      const Instruction& instruction = code_.instructions[position];
      if (getOpcodeInfo(instruction.op).immediate == wasm::Immediate::Access) addAccess(position);
      trackControlFlow(position);
      trackStack(position);
    }
    assignSlots();
    for (u32& group : result_.indices)
      if (group != kNone && result_.all[group].slot == kNone) group = kNone;
    return std::move(result_);
  }

 private:
  /// The base local, the memory, the element type, and the offset modulo the element size.
  using Key = std::tuple<u32, u32, char, u64>;

  void addAccess(u32 position) {
    const Instruction& access = code_.instructions[position];
    const wasm::OpInfo& info = getOpcodeInfo(access.op);
    if (info.feature.has(wasm::Feature::Threads) || !hasAlignedHint(access)) return;
    const u32 source = stack_.size() < info.operandCount ? kNone : stack_[stack_.size() - info.operandCount];
    if (source != kNone && code_.instructions[source].op == I32Const) return;
    u32 local = source == kNone ? kNone : code_.instructions[source].index;
    if (local != kNone && findNextPosition(writes_[local], source) < position) local = kNone;

    const ElementType& element = getElementType(access.op);
    u32& latest = latest_.try_emplace({local, access.index, element.letter, access.getBits() % element.size}, kNone)
                      .first->second;
    if (local == kNone || latest == kNone || !isAvailable(result_.all[latest], local, position)) {
      latest = count(result_.all);
      result_.all.push_back({.leader = position});
      dominators_.push_back(position);
    }
    BoundsCheckGroup& group = result_.all[latest];
    const u32 extraElements = isPairAccess(access.op) ? 1 : 0;
    group.end = std::max(group.end, computeLiveEnd(group, position));
    group.maxOffset = std::max(group.maxOffset, access.getBits() / element.size + extraElements);
    group.cost += (1 + extraElements) * (info.result == ValType::Void ? 2 : 1);
    result_.indices[position] = latest;
  }

  /// Returns `position`, extended to the end of the outermost enclosing loop that starts after the leader of `group`.
  u32 computeLiveEnd(const BoundsCheckGroup& group, u32 position) const {
    const u32 loop = findNextPosition(loops_, group.leader);
    return loop == kNone ? position : matchingEnds_[loop];
  }

  bool isAvailable(const BoundsCheckGroup& group, u32 local, u32 position) const {
    return std::ranges::binary_search(dominators_, group.leader) &&
           std::min(findNextPosition(writes_[local], group.leader), findNextPosition(growPositions_, group.leader)) >
               computeLiveEnd(group, position);
  }

  void trackControlFlow(u32 position) {
    const Instruction& instruction = code_.instructions[position];
    forEachLabel(code_, instruction, [&](u32 label) {
      u32& first = firstBranches_[firstBranches_.size() - 1 - label];
      first = std::min(first, position);
    });
    if (instruction.op == Loop) loops_.push_back(position);
    if (opensConstruct(instruction.op)) firstBranches_.push_back(instruction.op == If ? position : kNone);

    if (instruction.op == End && !loops_.empty() && matchingEnds_[loops_.back()] == position) {
      loops_.pop_back();
    } else if (instruction.op == End || instruction.op == Else) {
      while (!dominators_.empty() && dominators_.back() > firstBranches_.back()) dominators_.pop_back();
    }
    if (instruction.op == End) firstBranches_.pop_back();
  }

  /// Tracks only the values pushed since the last instruction with an unmodeled stack effect.
  void trackStack(u32 position) {
    const Instruction& instruction = code_.instructions[position];
    const wasm::OpInfo& info = getOpcodeInfo(instruction.op);
    const auto applyStackEffect = [&](size_t operands, size_t results, u32 source = kNone) {
      stack_.resize(stack_.size() - std::min(operands, stack_.size()));
      stack_.resize(stack_.size() + results, source);
    };
    switch (instruction.op) {
      case I32Const:
      case LocalGet: return applyStackEffect(0, 1, position);
      case LocalTee: return applyStackEffect(1, 1, position);
      case GlobalGet: return applyStackEffect(0, 1);
      case LocalSet: return applyStackEffect(1, 0);
      case Select: return applyStackEffect(3, 1);
      case Call:
        return applyStackEffect(getOperandCount(module_, instruction), getResultTypes(module_, instruction).size());
      default:
        return info.hasFixedType ? applyStackEffect(info.operandCount, info.result == ValType::Void ? 0 : 1)
                                 : stack_.clear();
    }
  }

  void assignSlots() {
    std::vector<u32> ends;
    for (BoundsCheckGroup& group : result_.all) {
      if (group.cost < kGroupSetupCost) continue;
      const auto freeSlot = std::ranges::find_if(ends, [&](u32 end) { return end < group.leader; });
      if (freeSlot == ends.end() && ends.size() == kMaxSlots) continue;
      group.slot = static_cast<u32>(freeSlot - ends.begin());
      ends.resize(std::max<size_t>(ends.size(), group.slot + 1));
      ends[group.slot] = group.end;
    }
    result_.slotCount = count(ends);
  }

  const wasm::Module& module_;
  const wasm::Code& code_;
  std::span<const u32> matchingEnds_;
  // The following containers hold instruction positions.
  Buckets<u32> writes_;  ///< Indexed by local.
  std::vector<u32> growPositions_;
  std::vector<u32> loops_;          ///< The enclosing loops.
  std::vector<u32> firstBranches_;  ///< Per enclosing construct: the first branch to it.
  std::vector<u32> dominators_;     ///< The group leaders that dominate the current position.
  std::vector<u32> stack_;          ///< Per operand: the local read or constant that produced it, or `kNone`.

  std::map<Key, u32> latest_;
  BoundsCheckGroups result_;
};

}  // namespace

const ElementType& getElementType(wasm::Op access) {
  const wasm::OpInfo& info = getOpcodeInfo(access);
  const char letter = info.name.starts_with('f') ? "FD"[info.accessLog2 - 2]
                      : ir::isSignedLoad(access) ? "CSI"[info.accessLog2]
                                                 : "BUII"[info.accessLog2];
  return *std::ranges::find(kElementTypes, letter, &ElementType::letter);
}

bool isPairAccess(wasm::Op access) { return access == I64Load || access == I64Store; }

bool hasAlignedHint(const Instruction& access) { return 1U << access.alignLog2 >= getElementType(access.op).size; }

BoundsCheckGroups findCheckGroups(const Scope& scope, const wasm::Code& code, u32 localCount,
                                  std::span<const u32> matchingEnds) {
  return CheckGroupFinder(scope, code, localCount, matchingEnds).scanFunction();
}

}  // namespace whittle::translate
