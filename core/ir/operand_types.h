// The types that an instruction requires of its reference operands.
#pragma once

#include "ir/function.h"
#include "wasm/module.h"

namespace whittle::ir {

/// Returns the widest type for reference operand `operand` that keeps `inst` valid and its result type unchanged.
ValType getRequiredType(const wasm::Module& module, const Function& function, const Inst& inst, u32 operand);

/// Returns the index of the operand that, if null, makes `inst` trap before any other effect, or `kNone`.
u32 getDereferencedOperand(const Inst& inst);

}  // namespace whittle::ir
