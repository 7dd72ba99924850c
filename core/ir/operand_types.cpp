#include "ir/operand_types.h"

#include "ir/operators.h"
#include "wasm/stack_effect.h"

namespace whittle::ir {

ValType getRequiredType(const wasm::Module& module, const Function& function, const Inst& inst, u32 operand) {
  using enum Op;
  using wasm::AbstractHeap;
  const auto toNullableRef = [](wasm::HeapType heap) { return ValType::makeRef(heap, true); };
  const auto makeDefinedRef = [&](u32 index) { return toNullableRef(wasm::HeapType::fromIndex(index)); };
  const auto getFieldType = [&](u32 index) { return module.types[inst.index].fields[index].type; };
  const ValType actual = function[inst.operands[operand]].result;

  if (const wasm::DefinedType* callee = wasm::getCalleeSignature(module, inst))
    return operand < callee->params.size() ? callee->params[operand] : makeDefinedRef(inst.index);
  switch (inst.op) {
    case Return: return function.results[operand];
    case Throw: return module.types[module.tags[inst.index].type].params[operand];
    case ThrowRef: return toNullableRef(AbstractHeap::Exn);
    case LocalSet: return function.variables[inst.index];
    case GlobalSet: return module.globals[inst.index].type;
    case TableSet:
    case TableGrow:
    case TableFill: return module.tables[inst.index].type;
    case Assume:
    case Copy:
    case SelectTyped: return inst.result;
    case RefAsNonNull: return inst.result.asNullable();
    case RefIsNull:
    case RefTest:
    case RefCast: return toNullableRef(module.types.getTopType(actual.getHeap()));
    case AnyConvertExtern:
    case ExternConvertAny: return ValType::makeRef(module.types.getTopType(actual.getHeap()), inst.result.isNullable());
    case RefEq: return toNullableRef(AbstractHeap::Eq);
    case I31GetS:
    case I31GetU: return toNullableRef(AbstractHeap::I31);
    case ArrayLen: return toNullableRef(AbstractHeap::Array);
    case StructNew: return getFieldType(operand);
    case ArrayNew:
    case ArrayNewFixed: return getFieldType(0);
    case StructSet: return operand == 0 ? makeDefinedRef(inst.index) : getFieldType(inst.second);
    case ArraySet:
    case ArrayFill: return operand == 0 ? makeDefinedRef(inst.index) : getFieldType(0);
    case ArrayCopy: return makeDefinedRef(operand == 0 ? inst.index : inst.second);
    default: return getDereferencedOperand(inst) == operand ? makeDefinedRef(inst.index) : actual;
  }
}

u32 getDereferencedOperand(const Inst& inst) {
  using enum Op;
  if (isStructGet(inst.op) || isArrayGet(inst.op)) return 0;
  switch (inst.op) {
      // clang-format off
    case StructSet: case ArraySet: case ArrayLen: case ArrayFill: case ArrayCopy: case ArrayInitData: case ArrayInitElem:
    case I31GetS: case I31GetU: case RefAsNonNull: case ThrowRef:
      return 0;
    // clang-format on
    case RefCast: return inst.getType().isNullable() ? kNone : 0;
    case CallRef:
    case ReturnCallRef: return inst.operands.size() - 1;
    default: return kNone;
  }
}

}  // namespace whittle::ir
