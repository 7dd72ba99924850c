// Vector scalarization: replaces each vector of a function in SSA form with its lanes.
//
//   (i32x4.extract_lane 1 (i32x4.add A B))  =>  (i32.add A1 B1), and three dead additions
//
// A vector is split in the lane shape of its definition, and is reshaped only for a use that needs another shape. A
// v128 value remains only where it enters or leaves the function.
#pragma once

#include "ir/function.h"
#include "lower/features/features.h"

namespace whittle::lower {

/// Requires the blocks of `function` to be in `Cfg` order, so that definitions precede uses.
void splitVectors(const Job& job, u32 index, ir::Function& function);

}  // namespace whittle::lower
