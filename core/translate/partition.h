// Function splitting. An engine compiles a JavaScript function as a unit, and recompiles it when a new path runs. It
// optimizes longer functions later, and V8 rarely optimizes past 60 KB of bytecode. So long functions are split.
//
//   b1: x = a + 1; br_if c b2(x) b3    =>    b1: exit, x = call $part(a, c); br_table exit b2(x) b3
//
// Each extracted region is a dominator subtree. It has a single entry, and its values are live out only as edge
// arguments. The new function returns the index of the exit taken, followed by those arguments.
#pragma once

#include "wasm/module.h"

namespace whittle::translate {

/// Appends the extracted functions to `module`.
void partitionLongFunctions(wasm::Module& module);

}  // namespace whittle::translate
