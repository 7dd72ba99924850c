// Control-flow graph analysis: predecessors, dominators, loops and scope nesting.
#pragma once

#include "ir/function.h"
#include "support/buckets.h"

namespace whittle::ir {

/// An incoming edge, identified by its source block and its index in that block's `edges`.
struct Incoming {
  BlockId source;
  u32 edge = 0;
};

/// Invalidated by any change to an edge.
class Cfg {
 public:
  /// Deletes the unreachable blocks of `function` and renumbers the rest in a dominator-tree preorder in which every
  /// edge except a back edge leads to a higher id. Each block dominates a contiguous id range starting at its own id.
  explicit Cfg(Function& function);

  bool isUpToDate(const Function& function) const;

  /// Returns the incoming edges of `block`, sorted by source.
  std::span<const Incoming> getInEdges(BlockId block) const { return incoming_[block.index]; }
  BlockId getDominator(BlockId block) const { return nodes_[block].dominator; }
  /// Returns the exclusive end of the id range that `block` dominates.
  BlockId getDominatedEnd(BlockId block) const { return nodes_[block].dominatedEnd; }
  bool dominates(BlockId ancestor, BlockId descendant) const {
    return ancestor <= descendant && descendant < getDominatedEnd(ancestor);
  }
  BlockId findCommonDominator(BlockId left, BlockId right) const;
  /// Returns the dominator of `block` with the lowest id that is at least `limit`.
  BlockId findHighestDominator(BlockId block, BlockId limit) const;

  bool hasLoops() const { return hasLoops_; }
  bool isLoopHeader(BlockId block) const {
    return hasLoops_ && block != kEntry && getInEdges(block).back().source >= block;
  }
  /// Returns the header of the innermost loop that contains `block`, or an invalid id.
  BlockId getLoop(BlockId block) const { return hasLoops_ ? getLoops()[block].loop : BlockId(); }
  BlockId getOuterLoop(BlockId header) const { return getLoops()[header].outerLoop; }
  /// Returns the exclusive end of the loop's id range. The range may include blocks outside the loop.
  BlockId getLoopEnd(BlockId header) const { return getLoops()[header].loopEnd; }
  bool isInLoop(BlockId block, BlockId header) const;

  /// Return the preorder index of `scope` in the scope tree, and the exclusive end of its subtree.
  u32 getScopeRank(ScopeId scope) const { return scopeRanks_[scope].first; }
  u32 getScopeRankEnd(ScopeId scope) const { return scopeRanks_[scope].end; }
  bool enclosesScope(ScopeId outer, ScopeId inner) const {
    return getScopeRank(outer) <= getScopeRank(inner) && getScopeRank(inner) < getScopeRankEnd(outer);
  }

 private:
  struct Node {
    BlockId dominator;
    BlockId skip;  ///< Jump pointer, for reaching any dominator in logarithmic time.
    BlockId dominatedEnd;
  };
  struct LoopNode {
    BlockId loop;
    BlockId outerLoop;
    BlockId loopEnd;
    u32 loopRank = 0;  ///< Preorder index in the loop tree.
    u32 loopRankEnd = 0;
  };
  struct Ranks {
    u32 first = 0;
    u32 end = 0;
  };

  void orderBlocks(Function& function);
  /// Computes the loops lazily, because most passes do not need them.
  const IdVector<BlockId, LoopNode>& getLoops() const {
    if (loops_.size() == 0) findLoops();
    return loops_;
  }
  void findLoops() const;
  void rankScopes(const Function& function);

  IdVector<BlockId, Node> nodes_;
  mutable IdVector<BlockId, LoopNode> loops_;
  Buckets<Incoming> incoming_;
  IdVector<ScopeId, Ranks> scopeRanks_;
  bool hasLoops_ = false;
};

inline auto& getEdge(auto& function, Incoming incoming) { return function[incoming.source].edges[incoming.edge]; }

}  // namespace whittle::ir
