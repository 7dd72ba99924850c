// Operand counts and result types of instructions in validated code.
#pragma once

#include "wasm/module.h"

namespace whittle::wasm {

/// Returns the callee's signature for any kind of call, or null for other instructions.
const DefinedType* getCalleeSignature(const Module& module, const Instruction& instruction);

/// Returns the operand count. Not valid for structured control instructions, branches or `return`.
u32 getOperandCount(const Module& module, const Instruction& instruction);

/// Returns the result types of a non-tail call or wide arithmetic, which may have several. Empty for other opcodes.
std::span<const ValType> getResultTypes(const Module& module, const Instruction& instruction);

/// Returns the single result type, or `Void` for zero or several. Valid where `getOperandCount` is, except `local.get`.
/// `firstOperand` determines the result of `select`, `local.tee`, `ref.as_non_null` and reference conversions.
ValType getResultType(const Module& module, const Instruction& instruction, ValType firstOperand);

}  // namespace whittle::wasm
