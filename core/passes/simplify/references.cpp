// Simplifies null checks, casts, reads of new objects, and calls with a known target.
#include <algorithm>

#include "analysis/global_objects.h"
#include "ir/operand_types.h"
#include "ir/operators.h"
#include "passes/simplify/simplifier.h"
#include "wasm/stack_effect.h"

namespace whittle::passes {
namespace {

using namespace ir;
using enum wasm::Op;

const Rewrite kRedundantCast{kSimplify, "needless-cast",
                             "A cast or null check is removed or simplified, based on its operand."};
const Rewrite kKnownTest{kSimplify, "known-test", "The outcome of a test of references follows from their types."};
const Rewrite kFreshObject{kSimplify, "fresh-object",
                           "An immutable field, element or length is forwarded from the allocation."};
const Rewrite kDirectCall{kSimplify, "direct-call", "An indirect call whose target is known becomes direct."};

bool isAllocation(Op op) {
  const Effects effects = wasm::getOpcodeInfo(op).effects;
  return effects.has(Effect::Allocates) && !effects.has(Effect::Throws);
}

/// Returns whether `reference` cannot be the result of another instruction in this invocation of `function`.
bool isDistinctSource(const Function& function, Value reference) {
  return isAllocation(function[reference].op) || function[reference].isFloating() ||
         std::ranges::contains(function[kEntry].params, reference);
}

/// Returns whether `reference`, if non-null, always or never has the heap type `target`, or `nullopt` if unknown.
std::optional<bool> testHeapType(const wasm::Module& module, const Inst& reference, wasm::HeapType target) {
  const wasm::HeapType heap = reference.result.getHeap();
  if (module.types.isSubtype(heap, target)) return true;
  const bool isExact = reference.op == RefFunc ? module.hasExactType(reference.index) : isAllocation(reference.op);
  if (isExact || target.isBottom() || !module.types.isSubtype(target, heap)) return false;
  return std::nullopt;
}

}  // namespace

Simplifier::Result Simplifier::simplifyReference(Value value) {
  if (const Result result = checkDereference(value)) return result;
  const Inst& inst = function_[value];
  switch (inst.op) {
    case RefAsNonNull:
    case RefCast:
    case RefTest: return simplifyCast(value);
    case RefEq:
      if (inst.operands[0] == inst.operands[1]) return tryRewrite(kKnownTest, function_.getNumber(ValType::I32, 1));
      for (const u32 side : {0U, 1U}) {
        if (isAllocation(function_[inst.operands[side]].op) && isDistinctSource(function_, inst.operands[1 - side]))
          return tryRewrite(kKnownTest, function_.getZero(ValType::I32));
        if (known_.getRange(inst.operands[side]).isZero() && editor_.isEnabled(kKnownTest))
          return {&kKnownTest, emitInst({.op = RefIsNull}, ValType::I32, {inst.operands[1 - side]})};
      }
      return {};
    case AnyConvertExtern:
    case ExternConvertAny: {
      const Inst& inner = function_[inst.operands[0]];
      const bool cancels = (inner.op == AnyConvertExtern || inner.op == ExternConvertAny) &&
                           module_.types.isSubtype(function_[inner.operands[0]].result, inst.result);
      return cancels ? tryRewrite(kRedundantCast, inner.operands[0]) : Result();
    }
    case ArrayGet: return readFromGlobal(value);
    case StructGet:
    case ArrayLen: return readFromAllocation(value);
    case CallRef:
    case ReturnCallRef:
    case CallIndirect:
    case ReturnCallIndirect: return simplifyCall(value);
    default: return {};
  }
}

Simplifier::Result Simplifier::checkDereference(Value value) {
  Inst& inst = function_[value];
  const u32 operand = getDereferencedOperand(inst);
  if (operand == kNone) return {};
  const ValueRange reference = known_.getRange(inst.operands[operand]);
  if (reference.isZero()) return emitTrap();
  const bool trapsOnlyOnNull = isStructGet(inst.op) || inst.op == StructSet || inst.op == ArrayLen ||
                               inst.op == RefAsNonNull || inst.op == I31GetS || inst.op == I31GetU;
  if (reference.isNonzero() && trapsOnlyOnNull) inst.flags |= InstFlag::CannotTrap;
  return {};
}

Simplifier::Result Simplifier::simplifyCast(Value value) {
  Inst& inst = function_[value];
  const Value operand = inst.operands[0];
  const ValType from = function_[operand].result;
  if (inst.op == RefAsNonNull) {
    inst.result = from.asNonNull();
    return from.isNullable() ? Result() : tryRewrite(kRedundantCast, operand);
  }

  const ValType to = inst.getType();
  const ValueRange nullness = known_.getRange(operand);
  const std::optional<bool> objectPasses = testHeapType(module_, function_[operand], to.getHeap());
  std::optional<bool> passes;
  if (nullness.isZero() || (objectPasses && (nullness.isNonzero() || *objectPasses == to.isNullable())))
    passes = nullness.isZero() ? to.isNullable() : objectPasses;

  if (inst.op == RefTest) {
    if (passes) return tryRewrite(kKnownTest, function_.getNumber(ValType::I32, *passes ? 1 : 0));
    if (!objectPasses || !editor_.isEnabled(kKnownTest)) return {};
    const Value isNull = emitInst({.op = RefIsNull}, ValType::I32, {operand});
    return {&kKnownTest, *objectPasses ? emitInst({.op = I32Eqz}, ValType::I32, {isNull}) : isNull};
  }

  if (passes == false) return emitTrap();
  if (module_.types.isSubtype(from, to)) return tryRewrite(kRedundantCast, operand);
  if (nullness.isZero()) return tryRewrite(kRedundantCast, function_.getZero(to));
  if (objectPasses == true && editor_.isEnabled(kRedundantCast))
    return {&kRedundantCast, emitInst({.op = RefAsNonNull}, from.asNonNull(), {operand})};
  const Value test = findEqualValue({.op = RefTest, .third = to.toBits()}, {operand});
  if (test && known_.getRange(test).isNonzero()) inst.flags |= InstFlag::CannotTrap;
  return {};
}

Simplifier::Result Simplifier::readFromAllocation(Value value) {
  const Inst& read = function_[value];
  const Inst& object = function_[read.operands[0]];
  if (read.op == ArrayLen) {
    if (object.op == ArrayNewFixed) return tryRewrite(kFreshObject, function_.getNumber(ValType::I32, object.second));
    if (const wasm::Instruction* initializer = analysis::findInitializer(module_, function_, read.operands[0]);
        initializer != nullptr && initializer->op == ArrayNewFixed)
      return tryRewrite(kFreshObject, function_.getNumber(ValType::I32, initializer->second));
    const bool takesLength = isBetween(object.op, ArrayNew, ArrayNewElem);
    return takesLength ? tryRewrite(kFreshObject, object.operands.back()) : Result();
  }
  if (module_.types[read.index].fields[read.second].isMutable) return {};
  if (object.op == StructNew) return tryRewrite(kFreshObject, object.operands[read.second]);
  return readFromGlobal(value);
}

Simplifier::Result Simplifier::readFromGlobal(Value value) {
  const wasm::Instruction* initializer = analysis::findInitializer(module_, function_, value);
  if (initializer == nullptr) return {};
  function_[value].flags |= InstFlag::CannotTrap;
  // An object must keep its identity, and a float constant is larger than the read.
  const Op op = initializer->op;
  if (op != I32Const && op != I64Const && op != RefFunc && op != RefNull && op != GlobalGet) return {};
  return tryRewrite(kFreshObject, function_.getConstant(*initializer, wasm::getResultType(module_, *initializer, {})));
}

Simplifier::Result Simplifier::simplifyCall(Value value) {
  Inst& call = function_[value];
  const Inst& callee = function_[call.operands.back()];
  u32 target = kNone;
  if (isReferenceCall(call.op)) {
    const wasm::Instruction* initializer =
        callee.op == RefFunc ? &callee : analysis::findInitializer(module_, function_, call.operands.back());
    if (initializer != nullptr && initializer->op == RefFunc) target = initializer->index;
  } else if (const ValueRange slot = known_.getRange(call.operands.back());
             slot.isConstant() && !editor_.fixedTables.empty()) {
    const FixedTable& fixed = editor_.fixedTables[call.second];
    target = fixed.findFunction(slot.low);
    // `table.grow` can fill only the slots that the table does not start with.
    const wasm::Table& table = module_.tables[call.second];
    if (!fixed.writes.empty() && !table.initializer && slot.low < table.limits.minimum &&
        !std::ranges::binary_search(fixed.writes, slot.low, {}, &FixedTable::Write::slot))
      return emitTrap();
  }
  if (target == kNone) return {};
  if (!module_.types.isSubtypeByIndex(module_.functions[target].type, call.index))
    return module_.hasExactType(target) ? emitTrap() : Result();
  tryEdit(kDirectCall, value, [&] {
    --getState(call.operands.back()).uses;
    makeCallDirect(call, target);
  });
  return {};
}

}  // namespace whittle::passes
