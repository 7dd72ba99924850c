// Splits the locals of stack code into webs: minimal sets of accesses that must use the same local.
#pragma once

#include "support/buckets.h"
#include "wasm/module.h"

namespace whittle::analysis {

struct LocalWebs {
  enum class AllocationConstraint : u8 {
    Unconstrained,  ///< Can use any local of its type that no interfering web uses.
    NoParameter,    ///< Like `Unconstrained`, but reads the initial zero, so it cannot use a parameter.
    Parameter,      ///< Must keep its local, which other webs may share.
    Exclusive,      ///< Must keep its local and not share it, because `LiveLocals` does not track it.
  };

  struct Web {
    u32 local;
    AllocationConstraint constraint;
  };

  std::vector<Web> webs;
  std::vector<u32> accessWebs;  ///< For each `local.get`, `local.set` and `local.tee`, in order.
  Buckets<u32> neighbours;      ///< The interference graph; may have duplicate edges.
};

/// `locals` begins with the parameters.
LocalWebs findWebs(const wasm::Code& code, std::span<const wasm::ValType> locals, u32 paramCount);

}  // namespace whittle::analysis
