// The graph of direct calls, with its strongly connected components in bottom-up order.
#pragma once

#include "support/buckets.h"

namespace whittle::analysis {

class CallGraph {
 public:
  CallGraph() = default;
  /// `callees` has one entry per call site.
  CallGraph(u32 functionCount, Buckets<u32> callees);

  std::span<const u32> getCallees(u32 function) const { return callees_[function]; }
  u32 getCallCount(u32 function) const { return callCounts_[function]; }

  /// Strongly connected components (SCCs) are numbered so that callees precede their callers.
  u32 getSccCount() const { return sccCount_; }
  u32 getScc(u32 function) const { return sccs_[function]; }
  /// Returns all functions, sorted by SCC.
  std::span<const u32> getBottomUpOrder() const { return order_; }
  /// Groups the functions by level. Outside its own SCC, a function calls only functions of lower levels.
  Buckets<u32> computeLevels() const;

 private:
  Buckets<u32> callees_;
  std::vector<u32> callCounts_;
  std::vector<u32> sccs_;
  std::vector<u32> order_;
  u32 sccCount_ = 0;
};

}  // namespace whittle::analysis
