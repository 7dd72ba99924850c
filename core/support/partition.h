// Partitions indices into equivalence classes, in near-linear time and in a deterministic order.
#pragma once

#include <span>
#include <vector>

#include "support/function_ref.h"
#include "support/integers.h"

namespace whittle {

using Classes = std::vector<std::vector<u32>>;

/// Appends to `classes` each equivalence class of two or more `members`, sorted ascending. Equal members must have
/// equal hashes. A member that collides with an earlier, unequal member is omitted, which is conservative for merging.
/// `computeHash` is called concurrently.
void appendEquivalenceClasses(Classes& classes, std::span<const u32> members, FunctionRef<u64(u32)> computeHash,
                              FunctionRef<bool(u32, u32)> areEqual);

}  // namespace whittle
