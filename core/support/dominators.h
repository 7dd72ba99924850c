// The dominator tree of an arbitrary directed graph. `ir::Cfg` uses a faster algorithm for reducible graphs.
#pragma once

#include "support/buckets.h"

namespace whittle {

struct DominatorTree {
  std::vector<u32> order;       ///< The reachable nodes, each after its dominator.
  std::vector<u32> dominators;  ///< Immediate dominator by node; `kNone` for the root and unreachable nodes.
};

/// Computes the dominator tree rooted at node 0.
DominatorTree findDominators(const Buckets<u32>& successors);

}  // namespace whittle
