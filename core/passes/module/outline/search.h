// Finds repeated runs of instructions.
#pragma once

#include "passes/module/outline/pattern.h"

namespace whittle::passes::outlining {

struct Repeat {
  u32 first;  ///< The occurrences are `starts[first, first + size)`, unordered.
  u32 size;
  u32 length;
  u32 sites;
  i64 saving;
};

/// Returns the repeats among the runs that begin at `starts`. `starts` must be ascending, and is permuted in place.
std::vector<Repeat> findRepeats(const Sequence& sequence, const CallCosts& costs, std::span<u32> starts);

}  // namespace whittle::passes::outlining
