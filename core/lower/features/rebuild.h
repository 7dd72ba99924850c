// Converts one function to SSA form and back, outside the pipeline and without remarks. The caller must first run
// `codegen::declareHandlerTypes`, which adds the types that code generation may need.
#pragma once

#include "ir/function.h"
#include "support/function_ref.h"
#include "wasm/module.h"

namespace whittle::lower {

/// Lifts function `index`, calls `transform` with the blocks in `Cfg` order, removes dead code and regenerates it.
void rebuildFunction(wasm::Module& module, u32 index, FunctionRef<void(ir::Function&)> transform);

/// Generates the stack code of function `index` from `body`.
void replaceCode(wasm::Module& module, u32 index, ir::Function body);

}  // namespace whittle::lower
