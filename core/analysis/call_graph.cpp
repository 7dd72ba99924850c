// Tarjan's algorithm, with an explicit stack.
#include "analysis/call_graph.h"

#include <algorithm>

namespace whittle::analysis {

CallGraph::CallGraph(u32 functionCount, Buckets<u32> callees)
    : callees_(std::move(callees)), callCounts_(functionCount), sccs_(functionCount, kNone) {
  struct Visit {
    u32 function;
    u32 nextCall;
    u32 height;  ///< The size of `stack` before `function` was pushed.
  };
  std::vector<Visit> path;
  std::vector<u32> stack;
  std::vector<u32> lowLink(functionCount, kNone);
  const auto pushFunction = [&](u32 function) {
    path.push_back({function, 0, lowLink[function] = count(stack)});
    stack.push_back(function);
  };

  for (u32 root = 0; root < functionCount; ++root) {
    if (lowLink[root] == kNone) pushFunction(root);
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.nextCall < getCallees(visit.function).size()) {
        const u32 callee = getCallees(visit.function)[visit.nextCall];
        if (lowLink[callee] == kNone) {
          pushFunction(callee);
          continue;
        }
        if (sccs_[callee] == kNone) lowLink[visit.function] = std::min(lowLink[visit.function], lowLink[callee]);
        ++callCounts_[callee];
        ++visit.nextCall;
        continue;
      }
      if (lowLink[visit.function] == visit.height) {
        for (; stack.size() > visit.height; stack.pop_back()) {
          sccs_[stack.back()] = getSccCount();
          order_.push_back(stack.back());
        }
        ++sccCount_;
      }
      path.pop_back();
    }
  }
}

Buckets<u32> CallGraph::computeLevels() const {
  std::vector<u32> sccLevels(sccCount_);
  u32 levelCount = 0;
  for (const u32 function : order_) {
    u32& level = sccLevels[sccs_[function]];
    for (const u32 callee : getCallees(function))
      if (sccs_[callee] != sccs_[function]) level = std::max(level, sccLevels[sccs_[callee]] + 1);
    levelCount = std::max(levelCount, level + 1);
  }
  return {levelCount, [&](auto add) {
            for (const u32 function : order_) add(sccLevels[sccs_[function]], function);
          }};
}

}  // namespace whittle::analysis
