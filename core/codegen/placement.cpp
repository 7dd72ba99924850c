#include "codegen/placement.h"

#include "ir/operators.h"

namespace whittle::codegen {

Placement::Placement(const Function& function, const Cfg& cfg, BlockId exit) : function_(function), cfg_(cfg) {
  scopes_.add(kRootScope, {});
  IdVector<BlockId, BlockId> anchors(function.getBlockCount());
  for (const BlockId block : IdRange(kEntry.getNextId(), BlockId(function.getBlockCount()))) {
    const BlockId dominator = cfg.getDominator(block);
    if (!cfg.enclosesScope(function[block].scope, function[dominator].scope)) {
      scopeEntries_[function[block].scope] = dominator;
      scopes_.add(function[block].scope, function[dominator].scope);
    }
    if (cfg.isLoopHeader(block)) loops_.add(block, cfg.getOuterLoop(block));
    if (block == exit) continue;
    isInline_[block] = canPlaceInline(block);
    if (!isInline(block)) anchors[block] = findPlacementParent(block);
  }
  followers_ = Buckets<BlockId>(function.getBlockCount(), [&](auto add) {
    for (const bool afterLoop : {false, true}) {
      for (const BlockId block : function.blocks.getIds()) {
        const BlockId anchor = anchors[block];
        if (anchor && afterLoop == (cfg.isLoopHeader(anchor) && !cfg.isInLoop(block, anchor))) add(anchor.index, block);
      }
    }
  });
}

bool Placement::canPlaceInline(BlockId block) const {
  const std::span<const Incoming> incoming = cfg_.getInEdges(block);
  if (incoming.size() > 1 && incoming[1].source < block) return false;
  switch (function_.getTerminator(incoming[0].source).op) {
    case Op::Try: return true;
    case Op::TryTable: return incoming[0].edge == 0;
    case Op::BrTable: return false;
    default: return function_[incoming[0].source].scope == function_[block].scope;
  }
}

BlockId Placement::findPlacementParent(BlockId block) const {
  const ScopeId scope = function_[block].scope;
  BlockId anchor = cfg_.getDominator(block);
  const auto isDeeper = [&](ScopeId other) { return !cfg_.enclosesScope(other, scope); };
  if (isDeeper(function_[anchor].scope))
    anchor = getScopeEntry(scopes_.findHighestAncestor(function_[anchor].scope, isDeeper));
  const auto isExited = [&](BlockId loop) { return !cfg_.isInLoop(block, loop) && function_[loop].scope == scope; };
  const BlockId loop = cfg_.getLoop(anchor);
  return loop && isExited(loop) ? loops_.findHighestAncestor(loop, isExited) : anchor;
}

}  // namespace whittle::codegen
