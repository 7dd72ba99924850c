// Runs `simplify` with trusted facts, and attributes the resulting `simplify` and `dead-code` rewrites to them.
//
//   (i32.and X (i32.const 255)), where a fact asserts that X is at most 9  =>  X
//
// The user guarantees that the facts hold, and each is assumed only in code that its instruction dominates.
#include <algorithm>
#include <ranges>

#include "ir/operators.h"
#include "passes/facts/passes.h"
#include "passes/simplify/simplifier.h"

namespace whittle::passes {

const Pass kFacts{{"facts", "Uses the assertions of a trusted `compiler.facts` section."}};

namespace {

using namespace ir;
using analysis::KnownValues;

void applyAssumption(const Inst& assumption, const FactBase& base, KnownValues& known) {
  const Value left = assumption.operands[0];
  if (assumption.operands.size() == 1) {
    if (base[assumption.index].getRange().mask == known.getRange(left).mask)
      known.assumeRange(left, base[assumption.index].getRange());
    return;
  }
  const Value right = assumption.operands[1];
  const auto predicate = static_cast<Op>(assumption.second);
  // Inequality of references does not constrain nullness: both may be non-null.
  if (known.getRange(left).mask == 1 && predicate != Op::I32Eq) return;
  known.assumeRange(left, analysis::constrainRange(predicate, known.getRange(left), known.getRange(right)));
  known.assumeRange(right, analysis::constrainRange(getSwappedOp(predicate).value_or(predicate), known.getRange(right),
                                                    known.getRange(left)));
}

/// Marks as used the facts with a def-use path to an instruction changed in `after`. Returns whether there are any.
bool markContributingFacts(Function before, const Function& after, FactBase& base) {
  const Cfg cfg(before);
  IdVector<Value, u8> isCause(before.getValueCount());
  std::vector<const Inst*> assumptions;
  for (const BlockId block : before.blocks.getIds().asReversed()) {
    for (const Edge& edge : before[block].edges)
      for (u32 i = 0; i < edge.args.size(); ++i) isCause[edge.args[i]] |= isCause[before[edge.target].params[i]];
    for (const Value value : std::views::reverse(before[block].code)) {
      const Inst& inst = before[value];
      const bool hasChanged = after[value].replacement || !after[value].isIdenticalTo(inst);
      const bool isTransparent =
          isScalar(inst.op) || isSelect(inst.op) || isAssumption(inst.op) || inst.op == Op::RefCast;
      if (hasChanged || (isTransparent && isCause[value] != 0))
        for (const Value operand : inst.operands) isCause[operand] = !before[operand].isFloating();
      if (isAssumption(inst.op)) assumptions.push_back(&inst);
    }
  }
  bool found = false;
  for (const Inst* assumption : assumptions) {
    const bool hasConstraint = assumption->operands.size() == 2 || !base[assumption->index].type.isVoid();
    const auto reachesChange = [&](Value operand) {
      while (isCause[operand] == 0 && before[operand].op == Op::Assume) operand = before[operand].operands[0];
      return isCause[operand] != 0;
    };
    if (!hasConstraint || std::ranges::none_of(assumption->operands, reachesChange)) continue;
    base.markFactUsed(base[assumption->index]);
    found = true;
  }
  return found;
}

/// Returns the id of the assumption that makes the effectful `inst` removable when unused, or 0.
u32 findRemovalFact(const wasm::Module& module, const Inst& inst, const FactBase& base) {
  if (inst.op == Op::Call) return base.find(Subject::Effects, module.functions[inst.index].id);
  return inst.flags.has(InstFlag::CannotTrap) ? base.find(Subject::InBounds, module.getInputOffset(inst.origin)) : 0;
}

Changes simplifyWithFacts(FunctionContext& context) {
  if (!context.isEnabled(kSimplify)) return {};
  FactBase& base = context.compilation.annotations.facts;
  // Simplify without facts first, so that all rewrites of the second run can be attributed to facts.
  Simplifier(context).simplifyBlocks();
  context.orderBlocks();
  Function before = context.function;
  std::vector<u32> counts;
  for (const RegistryEntry* entry : getRegistry()) counts.push_back(context.remarks.getCounter(*entry).count);
  const auto onAssumption = [&](const Inst& inst, KnownValues& known) { applyAssumption(inst, base, known); };
  if (!Simplifier(context, onAssumption).simplifyBlocks() ||
      !markContributingFacts(std::move(before), context.function, base))
    return Changed::Code;
  for (const RegistryEntry* entry : getRegistry())
    if (const u32 newCount = context.remarks.getCounter(*entry).count - counts[entry->index])
      context.remarks.countFactRewrite(*entry, newCount);
  return Changed::Code;
}

Changes attributeDeadCode(FunctionContext& context) {
  if (!context.isEnabled(kDeadCode)) return {};
  FactBase& base = context.compilation.annotations.facts;
  context.orderBlocks();
  const Function& function = context.function;
  IdVector<Value, u32> uses = function.countUses();
  for (const BlockId block : function.blocks.getIds().asReversed()) {
    for (const Value value : std::views::reverse(function[block].getBody())) {
      if (uses[value] != 0 || !context.isRemovable(function[value])) continue;
      for (const Value operand : function[value].operands) --uses[operand];
      if (const u32 fact = findRemovalFact(context.module, function[value], base))
        base.attributeRewrite(context.remarks, kUnusedValue, base[fact]);
    }
  }
  return {};
}

}  // namespace

const FunctionPass kSimplifyWithFacts{makePhasePass(kFacts, "facts.simplify"), simplifyWithFacts};
const FunctionPass kAttributeDeadCode{makePhasePass(kFacts, "facts.attribute-dead-code"), attributeDeadCode};

bool hasFacts(const FunctionEditor& context, const FactBase& base) {
  if (base.isEmpty() || !context.isEnabled(kFacts)) return false;
  const Function& function = context.function;
  const bool hasTables = base.hasSubject(Subject::TableSlot);
  const bool hasPopulations = base.hasSubject(Subject::Population);
  bool found = false;
  forEachInstruction(function, [&](BlockId, Value value) {
    const Op op = function[value].op;
    found = found || isAssumption(op) || (hasTables && isTableCall(op)) ||
            (hasPopulations && (op == Op::RefCast || op == Op::RefTest)) ||
            findRemovalFact(context.module, function[value], base) != 0;
  });
  return found;
}

}  // namespace whittle::passes
