// Block placement: derives the position of each block from the dominator tree. structure.cpp has an example.
#pragma once

#include "codegen/plan.h"
#include "support/ancestry.h"

namespace whittle::codegen {

/// A block with one forward predecessor is usually emitted inline, at the branch to it. Any other block is a follower:
/// it is emitted after its anchor and the anchor's inline blocks, so its predecessors can branch to an `end` before it.
/// The anchor is its dominator, or the start of the outermost loop or `try` containing the dominator but not the block.
class Placement {
 public:
  Placement(const Function& function, const Cfg& cfg, BlockId exit);

  bool isInline(BlockId block) const { return isInline_[block] != 0; }
  /// Returns the followers of `anchor` in emission order.
  std::span<const BlockId> getFollowers(BlockId anchor) const { return followers_[anchor.index]; }
  BlockId getScopeEntry(ScopeId scope) const { return scopeEntries_[scope]; }

 private:
  bool canPlaceInline(BlockId block) const;
  BlockId findPlacementParent(BlockId block) const;

  const Function& function_;
  const Cfg& cfg_;
  IdVector<ScopeId, BlockId> scopeEntries_{function_.scopes.size()};
  Ancestry<ScopeId> scopes_{function_.scopes.size()};
  Ancestry<BlockId> loops_{cfg_.hasLoops() ? function_.getBlockCount() : 0};  ///< Indexed by loop header.
  IdVector<BlockId, u8> isInline_{function_.getBlockCount()};
  Buckets<BlockId> followers_;
};

}  // namespace whittle::codegen
