// Constant evaluation of scalar instructions.
#pragma once

#include <optional>

#include "wasm/opcode.h"

namespace whittle::analysis {

/// Evaluates `op` on the bit patterns `left` and `right`; 32-bit values are zero-extended. Returns `nullopt` if `op`
/// traps or produces a NaN, whose bit pattern is nondeterministic.
std::optional<u64> evaluateScalar(wasm::Op op, u64 left, u64 right = 0);

}  // namespace whittle::analysis
