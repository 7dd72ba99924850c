// Constant folding of IR instructions.
#pragma once

#include <algorithm>

#include "analysis/evaluate.h"
#include "ir/operators.h"

namespace whittle::analysis {

/// Folds the scalar `inst` to a constant, or returns an invalid value. `substitute` is applied to each operand first.
ir::Value foldScalar(ir::Function& function, const ir::Inst& inst, auto substitute) {
  if (!ir::isScalar(inst.op)) return {};
  const ir::Inst& left = function[substitute(inst.operands[0])];
  const ir::Inst& right = function[substitute(inst.operands.back())];
  if (!left.isNumber() || !right.isNumber()) return {};
  const std::optional<u64> bits = evaluateScalar(inst.op, left.getBits(), right.getBits());
  return bits ? function.getNumber(inst.result, *bits) : ir::Value();
}

inline u32 getTakenEdge(const ir::Function& function, const ir::Inst& branch, u64 selector) {
  if (branch.op == ir::Op::BrIf) return selector != 0 ? 0 : 1;
  const std::vector<u32>& table = function.tables[branch.index];
  return table[std::min<u64>(selector, table.size() - 1)];
}

}  // namespace whittle::analysis
