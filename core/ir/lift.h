// Lifting: translates stack code to the IR.
#pragma once

#include "ir/function.h"
#include "wasm/module.h"

namespace whittle::ir {

enum class LiftMode : u8 {
  /// Local accesses that can be resolved within their block may be omitted.
  Optimizing,
  /// Every local access is preserved, with its origin.
  Annotating,
  /// Like `Annotating`, but a handler's incoming edges start just before each instruction that may throw to it, and not
  /// at its `try`. The resulting function cannot be optimized or lowered.
  DataFlow,
};

/// Translates the defined function `source`. Its locals become variables with the same indices, which
/// `promoteVariables` removes later. The entry block starts by storing the parameters in their variables.
Function liftToSsa(const wasm::Module& module, const wasm::Function& source, LiftMode mode = LiftMode::Annotating);

/// Returns the floating value of immutable global `index`: its initializer if that is a number, else a `global.get`.
Value getGlobalValue(const wasm::Module& module, Function& function, u32 index);

std::vector<ValType> getPayloadTypes(const wasm::Module& module, const wasm::Instruction& handler);

}  // namespace whittle::ir
