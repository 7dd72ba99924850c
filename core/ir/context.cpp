#include "ir/context.h"

#include "ir/operators.h"

namespace whittle::ir {
namespace {

/// Estimates the size of `value` in bytes, including constant operands and a `local.get` for each other operand.
i32 computeSize(const Function& function, Value value) {
  i32 size = function[value].op == Op::Param ? cost::kAccess : static_cast<i32>(wasm::getEncodedSize(function[value]));
  for (const Value operand : function[value].operands) size += computeReadSize(function[operand]);
  return size;
}

}  // namespace

Effects Context::refineEffects(const Inst& inst, Effects effects) const {
  switch (inst.op) {
    // A `Catch` has every effect that the body of its `try` may have had before the throw.
    case Op::Catch: return wasm::kCallEffects | Effect::WritesLocal;
    case Op::Call:
    case Op::ReturnCall:
      if (!callEffects.empty()) effects = callEffects[inst.index];
      break;
    case Op::GlobalGet:
    case Op::GlobalSet:
      if (inst.isFloating()) return {};
      // Two imported globals may alias, so all imports share one alias class.
      return restrictToAliasClass(effects, Effect::ReadsGlobal,
                                  module.globals[inst.index].import ? 0 : 1 + inst.index % (wasm::kGlobalClasses - 1));
    case Op::StructGet:
    case Op::StructGetS:
    case Op::StructGetU:
    case Op::StructSet:
    case Op::ArrayGet:
    case Op::ArrayGetS:
    case Op::ArrayGetU:
    case Op::ArraySet: {
      // A mutable field has the same index and type in every subtype.
      const wasm::Field field = module.types[inst.index].fields[inst.second];
      if (!field.isMutable) effects = effects.without(Effect::ReadsHeap);
      effects = restrictToAliasClass(effects, Effect::ReadsHeap,
                                     (inst.second + 5 * field.type.getKind()) % wasm::kFieldClasses);
      break;
    }
    default: break;
  }
  return policy.trapsNeverHappen || inst.flags.has(InstFlag::CannotTrap) ? effects.without(Effect::Traps) : effects;
}

Change Context::describeChange(const Function& function, Value subject, Value after) const {
  Change change{toText(module, function, subject), toText(module, function, after, subject)};
  if (change.after == change.before) change.after = "the same value, kept from before";
  const u32 source = module.getInputOffset(function[after].origin);
  const bool isNew = source == module.getInputOffset(function[subject].origin) || function[after].isFloating();
  if (!isNew && source != kNone) change.otherOrigins = {source};
  // A call is not removed even if its result is known.
  if (function[subject].op != Op::Call)
    change.saved = computeSize(function, subject) - (isNew ? computeSize(function, after) : cost::kAccess);
  return change;
}

Change Context::describeChange(const Function& function, Value subject, const char* after) const {
  return {toText(module, function, subject), after, *after == '\0' ? computeSize(function, subject) : 0};
}

Change Context::describeEdit(const Function& function, Value subject, Change before) const {
  return {std::move(before.before), toText(module, function, subject), before.saved - computeSize(function, subject)};
}

}  // namespace whittle::ir
