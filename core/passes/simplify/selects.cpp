// Select simplification: folds operations into and out of a `select`.
//
//   (c ? 3 : 5) + 1  =>  c ? 4 : 6            c ? abs(x) : abs(y)  =>  abs(c ? x : y)
//
// In both forms the operation receives the same operands. An operation that may trap is not moved.
#include <utility>

#include "analysis/folding.h"
#include "ir/operators.h"
#include "passes/simplify/simplifier.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kKnownSelect{kSimplify, "known-select", "A `select` that always gives the same operand is that operand."};
const Rewrite kFactorSelect{kSimplify, "factor-select",
                            "An operation on both sides of a `select` is done once, after it."};
const Rewrite kFoldIntoSelect{kSimplify, "fold-into-select",
                              "An operation on a `select` of constants is folded into both constants."};

}  // namespace

Simplifier::Result Simplifier::simplifySelect(Value value) {
  if (simplifyCondition(value, 2)) std::swap(function_[value].operands[0], function_[value].operands[1]);
  const Values& operands = function_[value].operands;
  const ValueRange condition = known_.getRange(operands[2]);
  if (condition.isNonzero() || operands[0] == operands[1]) return tryRewrite(kKnownSelect, operands[0]);
  return condition.isZero() ? tryRewrite(kKnownSelect, operands[1]) : Result();
}

Simplifier::Result Simplifier::factorSelect(Value value) {
  const Values arms = function_[value].operands;
  const Op op = function_[arms[0]].op;
  if (!isScalar(op) || function_[arms[1]].op != op || !wasm::getOpcodeInfo(op).effects.empty() ||
      !isLikelySingleUse(arms[0]) || !isLikelySingleUse(arms[1]) || !editor_.isEnabled(kFactorSelect))
    return {};
  Values operands = function_[arms[0]].operands;
  const Values others = function_[arms[1]].operands;
  const u32 differing = operands[0] == others[0] ? operands.size() - 1 : 0;
  if (differing == 0 && operands.size() == 2 && operands[1] != others[1]) return {};
  // Engines multiply and shift by a constant faster than by a variable.
  if (differing == 1 && to32BitOp(op) != Op::I32Add) return {};
  operands[differing] = emitInst({.op = Op::Select}, function_[others[differing]].result,
                                 {operands[differing], others[differing], arms[2]});
  return {&kFactorSelect, emitInst({.op = op}, function_[value].result, std::move(operands))};
}

Simplifier::Result Simplifier::foldIntoSelect(Value value) {
  const Values& operands = function_[value].operands;
  const Value select = function_[operands[0]].op == Op::Select ? operands[0] : operands.back();
  if (function_[select].op != Op::Select || !isLikelySingleUse(select) || !function_[value].result.isInteger() ||
      !editor_.isEnabled(kFoldIntoSelect))
    return {};
  const Inst inst = function_[value];
  Values arms = function_[select].operands;
  for (const u32 arm : {0U, 1U}) {
    arms[arm] =
        analysis::foldScalar(function_, inst, [&](Value operand) { return operand == select ? arms[arm] : operand; });
    if (!arms[arm]) return {};
  }
  // The original select is now dead.
  --getState(arms[2]).uses;
  return {&kFoldIntoSelect, emitInst({.op = Op::Select}, inst.result, std::move(arms))};
}

}  // namespace whittle::passes
