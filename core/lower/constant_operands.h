// Strength reduction of lowered operations that have a constant operand.
#pragma once

#include <optional>

#include "support/function_ref.h"
#include "wasm/code_builder.h"

namespace whittle::lower {

using namespace wasm;

/// Returns a scratch local of the given type, or `kNone` if the function has reached the limit on locals.
using ScratchAllocator = FunctionRef<u32(ValType)>;

/// Returns a replacement for `operand` followed by `op`, if `operand` is a constant that allows strength reduction.
std::optional<Instructions> expandConstantOperand(Op op, const Instruction& operand, ScratchAllocator getScratch);

}  // namespace whittle::lower
