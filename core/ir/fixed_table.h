// The contents of a function table whose entries never change.
#pragma once

#include <algorithm>
#include <vector>

#include "support/integers.h"

namespace whittle::ir {

struct FixedTable {
  struct Write {
    u64 slot;
    u32 function;  ///< `kNone` if the entry is not a known function.
  };

  /// Returns the index of the function at `slot`, or `kNone` if it is unknown.
  u32 findFunction(u64 slot) const {
    const auto after = std::ranges::upper_bound(writes, slot, {}, &Write::slot);
    return after != writes.begin() && after[-1].slot == slot ? after[-1].function : kNone;
  }

  std::vector<Write> writes;  ///< Sorted by slot, then by instantiation order.
};

}  // namespace whittle::ir
