// Resolves reads of immutable globals, and of their immutable fields and elements, to their initializers.
#pragma once

#include "ir/function.h"
#include "wasm/module.h"

namespace whittle::analysis {

/// Returns the initializer instruction for `value` (an immutable global or an immutable part of one), or null.
const wasm::Instruction* findInitializer(const wasm::Module& module, const ir::Function& function, ir::Value value);

}  // namespace whittle::analysis
