#include "support/partition.h"

#include <utility>

#include "support/parallel.h"
#include "support/sort.h"

namespace whittle {

void appendEquivalenceClasses(Classes& classes, std::span<const u32> members, FunctionRef<u64(u32)> computeHash,
                              FunctionRef<bool(u32, u32)> areEqual) {
  std::vector<std::pair<u64, u32>> hashed(members.size());
  forEachInParallel(count(members), [&](u32 i) { hashed[i] = {computeHash(members[i]), members[i]}; });
  sortAscending(hashed);
  for (std::size_t start = 0, end = 0; start < hashed.size(); start = end) {
    std::vector<u32> equals;
    for (end = start + 1; end < hashed.size() && hashed[end].first == hashed[start].first; ++end)
      if (areEqual(hashed[start].second, hashed[end].second)) equals.push_back(hashed[end].second);
    if (equals.empty()) continue;
    equals.insert(equals.begin(), hashed[start].second);
    classes.push_back(std::move(equals));
  }
}

}  // namespace whittle
