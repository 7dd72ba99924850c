// Code generation: translates SSA form to stack code. steps.h lists the steps; each documents why it is sound.
//
//   v = a + b; return v * v  =>  local.get $a  local.get $b  i32.add  local.tee $v  local.get $v  i32.mul
#pragma once

#include "ir/context.h"

namespace whittle::codegen {

inline const Pass kCodegen{{"codegen", "Turns SSA form back into stack code, choosing its layout and its locals."}};

/// Adds the block types that `try_table` handlers may need in any function. Must run before lifting.
void declareHandlerTypes(wasm::Module& module);

/// Generates code for `function` and replaces the locals and code of `target` with it.
void generateCode(const ir::Context& context, ir::Function function, wasm::Function& target);

}  // namespace whittle::codegen
