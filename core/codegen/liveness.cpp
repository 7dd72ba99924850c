#include "codegen/liveness.h"

#include <algorithm>

#include "ir/operators.h"
#include "support/sort.h"

namespace whittle::codegen {

constexpr i64 kBaseBudget = 1 << 20;
constexpr i64 kBudgetPerValue = 96;

Liveness::Liveness(const Function& function, const Cfg& cfg)
    : cfg_(cfg),
      hasScopes_(function.hasScopes()),
      blocks_(function.getBlockCount() + 1),
      definitions_(function.getValueCount()),
      budget_(kBaseBudget + kBudgetPerValue * function.getValueCount()) {
  // An instruction reads at an even position and writes at the next. Two positions before a terminator are for copies.
  u32 position = 0;
  BlockId loopsEnd = kEntry;
  for (const BlockId id : function.blocks.getIds()) {
    if (cfg.isLoopHeader(id)) loopsEnd = std::max(loopsEnd, cfg.getLoopEnd(id));
    blocks_[id] = {.start = position, .loopsEnd = loopsEnd};
    for (const Value param : function[id].params) definitions_[param] = {id, position};
    position += 2;
    for (const Value value : function[id].getBody())
      definitions_[value] = {id, std::exchange(position, position + 2) + 1};
    definitions_[function[id].getTerminator()] = {id, position + 3};
    position += 4;
  }
  blocks_[BlockId(function.getBlockCount())].start = position;

  uses_ = Buckets<Point>(function.getValueCount(), [&](auto add) {
    for (const BlockId id : function.blocks.getIds()) {
      for (const Value value : function[id].code)
        for (const Value operand : function[value].operands)
          add(operand.index, Point{id, definitions_[value].position - 1});
      for (const Edge& edge : function[id].edges)
        for (const Value arg : edge.args) add(arg.index, getExitPoint(id));
    }
  });
  if (function.hasScopes()) findTryBodies(function);
}

void Liveness::findTryBodies(const Function& function) {
  IdVector<ScopeId, u32> ends(function.scopes.size());
  for (const BlockId id : function.blocks.getIds()) ends[function[id].scope] = getBlockEnd(id);
  for (const ScopeId scope : function.scopes.getIds().asReversed())
    if (const ScopeId parent = function.scopes[scope].parent) ends[parent] = std::max(ends[parent], ends[scope]);
  for (const BlockId id : function.blocks.getIds()) {
    if (!isTry(function.getTerminator(id).op)) continue;
    const BlockId body = function[id].edges[0].target;
    for (const Edge& edge : std::span(function[id].edges).subspan(1))
      blocks_[edge.target].tryBody = {blocks_[body].start, ends[function[body].scope]};
  }
}

LiveRange Liveness::computeRange(Value value) {
  const Point definition = definitions_[value];
  const std::span<const Point> uses = uses_[value.index];
  if (uses.empty() || uses.back().block == definition.block) return approximateRange(definition, uses);
  return computeDisjointRange({}, definition, uses).value_or(LiveRange());
}

void Liveness::markBlockLive(BlockId block, u32 until) {
  BlockState& state = blocks_[block];
  if (std::exchange(state.visitEpoch, epoch_) != epoch_) {
    state.liveUntil = 0;
    reached_.push_back(block);
  }
  state.liveUntil = std::max(state.liveUntil, until);
}

std::optional<LiveRange> Liveness::computeDisjointRange(const LiveRange& occupied, Point definition,
                                                        std::span<const Point> uses, const LiveRange& knownRange) {
  LiveRange range;
  if (budget_ < 0) {
    range = approximateRange(definition, uses);
  } else {
    ++epoch_;
    reached_.clear();
    markBlockLive(definition.block, definition.position + 1);
    for (const Point use : uses) markBlockLive(use.block, use.position + 1);
    for (size_t next = 1; next < reached_.size(); ++next) {
      const BlockId block = reached_[next];
      --budget_;
      if (occupied.overlaps({blocks_[block].start, blocks_[block].liveUntil})) return std::nullopt;
      if (knownRange.overlaps({blocks_[block].start, blocks_[block].start + 1}) && !hasScopes_) continue;
      for (const Incoming& in : cfg_.getInEdges(block)) markBlockLive(in.source, getBlockEnd(in.source));
      budget_ -= count(cfg_.getInEdges(block)) / 2;
    }
    sortReachedBlocks();
    for (const BlockId block : reached_) {
      const BlockState& state = blocks_[block];
      if (block != definition.block && state.tryBody.end != 0) range.add(state.tryBody);
      range.add({block == definition.block ? definition.position : state.start, state.liveUntil});
    }
  }
  if (occupied.overlaps(range)) return std::nullopt;
  return range;
}

/// Sorts `reached_`. If the block ids are dense, a linear scan is faster than a comparison sort.
void Liveness::sortReachedBlocks() {
  const BlockId last = std::ranges::max(reached_);
  const BlockId first = reached_[0];
  if (last.index - first.index > 16 * reached_.size()) return sortAscending(reached_);
  reached_.clear();
  for (const BlockId block : IdRange(first, last.getNextId()))
    if (blocks_[block].visitEpoch == epoch_) reached_.push_back(block);
}

LiveRange Liveness::approximateRange(Point definition, std::span<const Point> uses) const {
  u32 end = definition.position + 1;
  for (const Point use : uses) {
    end = std::max(end, use.position + 1);
    if (use.block != definition.block) end = std::max(end, blocks_[blocks_[use.block].loopsEnd].start);
  }
  LiveRange range;
  range.add({definition.position, end});
  return range;
}

}  // namespace whittle::codegen
