#include "passes/module/outline/pattern.h"

#include <algorithm>
#include <utility>

#include "passes/module/outline/run_time.h"

namespace whittle::passes::outlining {

bool Pattern::tryExtendRun(u32 start, bool varies) {
  constexpr u32 kMaxStackValues = 16;
  const u32 position = start + state.length;
  const Symbol symbol = sequence_.symbols[position];
  const TokenInfo& info = sequence_.tokens[symbol.token];
  if (state.length == kMaxRunLength || info.requiredDepth > state.depth) return false;
  u8 slot = kNoSlot;
  bool isArgument = false;
  if (!isFirstUse(symbol)) {
    slot = slotByOffset_[state.length - symbol.distance];
  } else if (symbol.role == Role::Get || symbol.role == Role::Set || varies) {
    if (state.slotCount == kMaxSlots) return false;
    slot = static_cast<u8>(state.slotCount++);
    firstUse_[slot] = static_cast<u16>(state.length);
    isArgument = symbol.role != Role::Set;
    if (!isArgument && needsOldValue(start)) state.oldValues |= u64{1} << slot;
    state.inputs |= state.oldValues | u64{isArgument} << slot;
  }
  if (symbol.role == Role::Set) state.written |= u64{1} << slot;
  if (state.depth == 0) {
    const i64 lowest = i64{sequence_.getStackHeight(position)} - sequence_.states[position].consumed;
    state.consumed = static_cast<u32>(std::max<i64>(state.consumed, sequence_.getStackHeight(start) - lowest));
  }
  slotByOffset_[state.length++] = slot;
  state.depth += info.nesting;
  if (!state.hasBranched) state.minTime += info.minTime;
  state.hasBranched = state.depth != 0 && (state.hasBranched || info.branches);
  state.endsInArgument = isArgument;
  if (!isArgument) state.fixedSize += info.size;
  return state.consumed <= kMaxStackValues;
}

u64 Pattern::computeOutputs(u32 start) const {
  u64 outputs = 0;
  forEachSlot(state.written, [&](u32 slot) {
    outputs |= u64{sequence_.isLive(start + firstUse_[slot], start + state.length)} << slot;
  });
  return outputs;
}

u64 Pattern::findUniformSlots(std::span<const u32> starts) const {
  u64 uniformSlots = 0;
  forEachSlot(state.inputs & ~state.written, [&](u32 slot) {
    const Symbol first = sequence_.symbols[starts[0] + firstUse_[slot]];
    const auto isUniform = [&](u32 start) { return sequence_.symbols[start + firstUse_[slot]].token == first.token; };
    if (first.role == Role::Constant && std::ranges::all_of(starts, isUniform)) uniformSlots |= u64{1} << slot;
  });
  return uniformSlots;
}

std::pair<i64, i64> Pattern::computeCostBenefit(u32 start, const CostEstimate& estimate, const CallCosts& costs) const {
  i64 fixedSize = state.fixedSize;
  forEachSlot(estimate.uniformSlots,
              [&](u32 slot) { fixedSize += sequence_.getTokenInfo(start + firstUse_[slot]).size; });
  // Passing an old value adds a `local.get` to each call site.
  const u32 oldValues = std::popcount(state.oldValues);
  const u32 arguments = std::popcount(state.inputs & ~estimate.uniformSlots) - oldValues;
  const u32 viaGlobals = costs.hasMultiValue ? 0 : std::max(estimate.results, 1U) - 1;
  const u32 localRuns = std::cmp_equal(std::popcount(state.inputs), state.slotCount) ? 0 : 1;
  return {fixedSize - costs.callSize - cost::kAccess * (oldValues + viaGlobals),
          cost::kFunction + fixedSize + cost::kAccess * (state.consumed + arguments + viaGlobals + localRuns)};
}

Pattern::CostEstimate Pattern::estimateCost(std::span<const u32> starts, const CallCosts& costs,
                                            std::vector<u32>* chosen) const {
  constexpr u32 kMaxStackResults = 4;
  CostEstimate result{.uniformSlots = findUniformSlots(starts)};
  result.results =
      sequence_.getStackHeight(starts[0] + state.length) + state.consumed - sequence_.getStackHeight(starts[0]);
  if (result.results > kMaxStackResults) return {};
  auto [benefit, cost] = computeCostBenefit(starts[0], result, costs);
  const i64 shortIndexGain = starts.size() > costs.shortIndexUses ? 1 : 0;
  if (std::ssize(starts) * (benefit + shortIndexGain) <= cost) return {};

  // Without multi-value, a local is returned only if there is no stack result. Other locals use scratch globals.
  const bool returnsLocal = costs.hasMultiValue || result.results == 0;
  const auto computeCopySize = [&](u32 locals) -> i64 {
    return cost::kAccess * (costs.hasMultiValue || locals == 0 ? locals : 2 * locals - (returnsLocal ? 1 : 0));
  };
  const u32 valueCount = std::popcount(state.inputs & ~result.uniformSlots) + state.consumed + result.results;
  const auto isCheap = [&](u32 start, u64 outputs) {
    return costs.ignoresTime || sequence_.states[start].isNoReturn ||
           state.minTime >= kMinRunToCallRatio * (kCallTime + valueCount + std::popcount(outputs));
  };
  u32 next = 0;
  u32 drops = 0;
  for (const u32 start : starts) {
    if (start < next || !isCheap(start, 0)) continue;
    const u64 outputs = computeOutputs(start);
    const i64 saving = benefit - computeCopySize(std::popcount(outputs));
    if (saving + shortIndexGain <= 0 || !isCheap(start, outputs)) continue;
    next = start + state.length;
    drops += outputs == 0 ? 1 : 0;
    result.saving += saving;
    result.outputs |= outputs;
    ++result.sites;
    if (chosen != nullptr) chosen->push_back(start);
  }
  if (result.outputs != 0) cost += computeCopySize(std::popcount(result.outputs)) + (returnsLocal ? drops : 0);
  result.saving += std::max(result.sites, costs.shortIndexUses) - costs.shortIndexUses - cost;
  return result;
}

}  // namespace whittle::passes::outlining
