// Translates numeric instructions to JavaScript expressions. An i64 is a pair of i32.
#pragma once

#include "translate/expressions.h"
#include "wasm/opcode.h"

namespace whittle::translate {

/// Returns whether `operands` must be spilled first, because the translation of `op` duplicates, reorders or omits one.
bool needsSpilledOperands(wasm::Op op, std::span<const Expression> operands);

/// Translates `op`. If an i64 result has no `high` term, a runtime helper stores that half in `W[0]`. Throws an `Error`
/// if lowering should have removed `op`.
Expression applyOperator(wasm::Op op, std::span<const Expression> operands);

}  // namespace whittle::translate
