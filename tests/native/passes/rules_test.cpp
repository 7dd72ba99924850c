// Checks every algebraic rule against the evaluator. New rules are covered automatically.
#include <catch2/catch_test_macros.hpp>
#include <set>

#include "analysis/evaluate.h"
#include "passes/rules/rule.h"
#include "testing/samples.h"

namespace whittle::rules {
namespace {

using Slots = std::array<u64, kSlotCount>;

/// Evaluates `term` with the variable bindings in `slots`. Returns `nullopt` if it traps.
std::optional<u64> evaluateTerm(const Term& term, const Slots& slots) {
  if (term.kind == Term::Kind::Literal) return term.literal;
  if (term.kind == Term::Kind::Slot) return slots[term.slot];
  std::array<u64, 3> operands{};
  const Term* operand = term.getFirstOperand();
  for (u32 i = 0; i < term.arity; ++i, operand = operand->getNextSibling()) {
    const std::optional<u64> value = evaluateTerm(*operand, slots);
    if (!value) return std::nullopt;
    operands[i] = *value;
  }
  if (term.op == wasm::Op::Select) return operands[operands[2] != 0 ? 0 : 1];
  return analysis::evaluateScalar(term.op, operands[0], operands[1]);
}

u64 getMask(wasm::ValType type) {
  return type == wasm::ValType::I32 || type == wasm::ValType::F32 ? 0xFFFFFFFF : ~u64{0};
}

void checkTypes(const CompiledRule& rule) {
  std::array<wasm::ValType, kSlotCount> types;
  for (const std::vector<Term>* terms : {&rule.pattern, &rule.result, &rule.guard}) {
    for (const Term& term : *terms) {
      if (term.kind == Term::Kind::Slot && terms == &rule.pattern && types[term.slot].isVoid())
        types[term.slot] = term.type;
      if (term.kind == Term::Kind::Slot) CHECK(term.type == types[term.slot]);
      if (term.kind != Term::Kind::Operator || term.op == wasm::Op::Select) continue;
      const Term* operand = term.getFirstOperand();
      for (u32 i = 0; i < term.arity; ++i, operand = operand->getNextSibling())
        CHECK(operand->type == wasm::getOpcodeInfo(term.op).operands[i]);
    }
  }
  CHECK(rule.result[0].type == rule.pattern[0].type);
}

void checkSemantics(const CompiledRule& rule) {
  constexpr u32 kSampleCount = 1500;
  constexpr u32 kMaxAttempts = 40'000;
  testing::Sampler samples(1);
  u32 appliedCount = 0;
  for (u32 attempts = 0; attempts < kMaxAttempts && appliedCount < kSampleCount; ++attempts) {
    Slots slots{};
    u64 previous = 0;
    for (const Term& term : rule.pattern)
      if (term.kind == Term::Kind::Slot) previous = slots[term.slot] = samples.pickValue(getMask(term.type), previous);
    if (!rule.guard.empty() && evaluateTerm(rule.guard[0], slots).value_or(0) == 0) continue;
    ++appliedCount;
    if (evaluateTerm(rule.pattern[0], slots) == evaluateTerm(rule.result[0], slots)) continue;
    CAPTURE(slots);
    FAIL("the result differs from the pattern");
  }
  CHECK(appliedCount >= 20);
}

}  // namespace

TEST_CASE("each rule preserves types, values and traps", "[rules]") {
  std::set<const Rule*> checked;
  for (u16 op = 0; op <= static_cast<u16>(wasm::Op::I64Extend32S); ++op) {
    for (const CompiledRule& rule : getRules(static_cast<wasm::Op>(op))) {
      CAPTURE(rule.rule->id, wasm::kOpInfo[op].name);
      checkTypes(rule);
      checkSemantics(rule);
      checked.insert(rule.rule);
    }
  }
  CHECK(checked.size() == getAllRules().size());
}

TEST_CASE("each pass and rewrite has a unique id and a description", "[rules]") {
  std::set<std::string_view> ids;
  for (const RegistryEntry* entry : getRegistry()) {
    CAPTURE(entry->id);
    CHECK(ids.insert(entry->id).second);
    CHECK(entry->description.ends_with('.'));
  }
}

}  // namespace whittle::rules
