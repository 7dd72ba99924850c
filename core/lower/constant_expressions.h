// Folds the arithmetic of constant expressions.
#pragma once

#include "lower/recorder.h"

namespace whittle::lower {

inline bool isConstantArithmetic(Op op) {
  using enum Op;
  return op == I32Add || op == I32Sub || op == I32Mul || op == I64Add || op == I64Sub || op == I64Mul;
}

std::vector<bool> findGlobalsReadByConstants(const Module& module);

/// For `Lowering::Js`, folds only expressions with an `i64.mul`, and warns if one remains: it cannot call a helper.
void foldConstantExpressions(Module& module, Recorder& recorder, Lowering lowering);

}  // namespace whittle::lower
