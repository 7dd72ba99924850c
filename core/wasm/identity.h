// The stable identity of a function, table, memory, global, tag or type. Unlike an index, no pass changes it.
#pragma once

#include "support/integers.h"

namespace whittle::wasm {

struct Identity {
  u32 getInputIndex() const { return isAdded ? kNone : id; }

  /// Unique in its index space. An input entity's id is its input index, and added entities continue the sequence.
  u32 id = kNone;
  bool isAdded = true;
};

}  // namespace whittle::wasm
