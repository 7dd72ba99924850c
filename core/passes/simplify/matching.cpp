// Applies the rules of passes/rules.
#include <algorithm>

#include "passes/simplify/simplifier.h"

namespace whittle::passes {

using namespace ir;
using rules::Term;

Simplifier::Result Simplifier::applyRules(Value value) {
  const Values& operands = function_[value].operands;
  const Op first = function_[operands[0]].op;
  const Op second = function_[operands[operands.size() > 1 ? 1 : 0]].op;
  for (const rules::CompiledRule& rule : rules::getRules(function_[value].op)) {
    if (!rule.mayMatch(first, second)) continue;
    Bindings bindings;
    if (rule.pattern[0].type != function_[value].result ||
        !matchOperands(rule.pattern[0], value, rule.result.size() > 1, bindings, &rule))
      continue;
    if (!editor_.isEnabled(*rule.rule) ||
        (rule.rule->text.goal == rules::Goal::Speed && editor_.getCostModel(block_).objective != Objective::Speed))
      continue;
    const auto isPermitted = [&](const Term& term) {
      return term.kind != Term::Kind::Operator || term.isConstant || editor_.mayIntroduce({.op = term.op});
    };
    if (!std::ranges::all_of(rule.result, isPermitted)) continue;
    releaseOperands(value, bindings);
    const Value result = emitTerm(rule.result[0], bindings);
    // `replaceValue` decrements the operands' use counts again.
    for (const Value operand : function_[value].operands) ++getState(operand).uses;
    return {rule.rule, result};
  }
  return {};
}

/// Decrements the use counts of the matched operands of `value`. Stale counts would block further rules on the result.
void Simplifier::releaseOperands(Value value, const Bindings& kept) {
  for (const Value operand : function_[value].operands)
    if (--getState(operand).uses == 0 && !std::ranges::contains(kept, operand)) releaseOperands(operand, kept);
}

bool Simplifier::matchTerm(const Term& term, Value value, bool needsSingleUse, Bindings& bindings) const {
  const Inst& inst = function_[value];
  switch (term.kind) {
    case Term::Kind::Literal: return inst.isInteger() && inst.getBits() == term.literal;
    case Term::Kind::Operator:
      return inst.op == term.op && (!needsSingleUse || isLikelySingleUse(value)) &&
             matchOperands(term, value, needsSingleUse, bindings, nullptr);
    case Term::Kind::Slot: break;
  }
  if (term.slot >= rules::kFirstConstantSlot && !inst.isInteger()) return false;
  if (!bindings[term.slot]) bindings[term.slot] = value;
  return bindings[term.slot] == value;
}

/// Matches the operands of `value`. Also checks the guard of `root`, so that a failed guard retries in commuted order.
bool Simplifier::matchOperands(const Term& term, Value value, bool needsSingleUse, Bindings& bindings,
                               const rules::CompiledRule* root) const {
  const Values& operands = function_[value].operands;
  const auto matchInOrder = [&](u32 flip) {
    Bindings candidate = bindings;
    const Term* operand = term.getFirstOperand();
    for (u32 i = 0; i < term.arity; ++i, operand = operand->getNextSibling())
      if (!matchTerm(*operand, operands[i ^ flip], needsSingleUse, candidate)) return false;
    if (root != nullptr && !root->guard.empty() && !checkGuard(*root, candidate)) return false;
    bindings = candidate;
    return true;
  };
  return matchInOrder(0) || (term.isCommutative && !function_[operands[1]].isInteger() && matchInOrder(1));
}

bool Simplifier::checkGuard(const rules::CompiledRule& rule, const Bindings& bindings) const {
  for (u32 slot = 0; slot < rules::kFirstConstantSlot; ++slot)
    if ((rule.guardedSlots >> slot & 1) != 0 && known_.getRange(bindings[slot]).isUnknown()) return false;
  return evaluateTerm(rule.guard[0], bindings).isNonzero();
}

analysis::ValueRange Simplifier::evaluateTerm(const Term& term, const Bindings& bindings) const {
  if (term.kind == Term::Kind::Literal)
    return ValueRange::fromConstant(ValueRange::getTypeMask(term.type), term.literal);
  if (term.kind == Term::Kind::Slot) return known_.getRange(bindings[term.slot]);
  const ValueRange left = evaluateTerm(*term.getFirstOperand(), bindings);
  return analysis::inferRange(
      term.op, left, term.arity == 2 ? evaluateTerm(*term.getFirstOperand()->getNextSibling(), bindings) : left);
}

Value Simplifier::emitTerm(const Term& term, const Bindings& bindings) {
  if (term.kind == Term::Kind::Slot) return bindings[term.slot];
  if (term.isConstant) return function_.getNumber(term.type, evaluateTerm(term, bindings).low);
  Values operands;
  for (const Term* operand = term.getFirstOperand(); operand != term.getNextSibling();
       operand = operand->getNextSibling())
    operands.push_back(emitTerm(*operand, bindings));
  return emitInst({.op = term.op}, term.type, std::move(operands));
}

}  // namespace whittle::passes
