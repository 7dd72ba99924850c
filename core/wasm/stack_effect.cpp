#include "wasm/stack_effect.h"

namespace whittle::wasm {
namespace {

ValType makeNonNullRef(u32 type) { return ValType::makeRef(HeapType::fromIndex(type), false); }

}  // namespace

const DefinedType* getCalleeSignature(const Module& module, const Instruction& instruction) {
  using enum Op;
  if (isOneOf(instruction.op, Call, ReturnCall)) return &module.getSignature(instruction.index);
  const bool isIndirect = isOneOf(instruction.op, CallIndirect, ReturnCallIndirect, CallRef, ReturnCallRef);
  return isIndirect ? &module.types[instruction.index] : nullptr;
}

u32 getOperandCount(const Module& module, const Instruction& instruction) {
  switch (instruction.op) {
    case Op::Call:
    case Op::ReturnCall: return count(module.getSignature(instruction.index).params);
    case Op::CallIndirect:
    case Op::ReturnCallIndirect:
    case Op::CallRef:
    case Op::ReturnCallRef: return count(module.types[instruction.index].params) + 1;
    case Op::Throw: return count(module.types[module.tags[instruction.index].type].params);
    case Op::StructNew: return count(module.types[instruction.index].fields);
    case Op::ArrayNewFixed: return instruction.second;
    default: return getOpcodeInfo(instruction.op).operandCount;
  }
}

std::span<const ValType> getResultTypes(const Module& module, const Instruction& instruction) {
  static constexpr std::array<ValType, 2> kI64Pair{ValType::I64, ValType::I64};
  if (isWideArithmetic(instruction.op)) return kI64Pair;
  const bool isCall = isOneOf(instruction.op, Op::Call, Op::CallIndirect, Op::CallRef);
  return isCall ? getCalleeSignature(module, instruction)->results : std::span<const ValType>();
}

ValType getResultType(const Module& module, const Instruction& instruction, ValType firstOperand) {
  const u32 index = instruction.index;
  switch (instruction.op) {
    case Op::Call:
    case Op::CallIndirect:
    case Op::CallRef: {
      const std::vector<ValType>& results = getCalleeSignature(module, instruction)->results;
      return results.size() == 1 ? results[0] : ValType::Void;
    }
    case Op::Select:
    case Op::LocalTee: return firstOperand;
    case Op::SelectTyped:
    case Op::RefNull:
    case Op::RefCast: return instruction.getType();
    case Op::GlobalGet: return module.globals[index].type;
    case Op::TableGet: return module.tables[index].type;
    case Op::TableGrow:
    case Op::TableSize: return module.tables[index].limits.getAddressType();
    case Op::MemoryGrow:
    case Op::MemorySize: return module.memories[index].limits.getAddressType();
    case Op::RefFunc: return makeNonNullRef(module.functions[index].type);
    case Op::RefAsNonNull: return firstOperand.asNonNull();
    case Op::StructNew:
    case Op::StructNewDefault:
    case Op::ArrayNew:
    case Op::ArrayNewDefault:
    case Op::ArrayNewFixed:
    case Op::ArrayNewData:
    case Op::ArrayNewElem: return makeNonNullRef(index);
    case Op::StructGet: return module.types[index].fields[instruction.second].type;
    case Op::ArrayGet: return module.types[index].fields[0].type;
    case Op::AnyConvertExtern: return ValType::makeRef(AbstractHeap::Any, firstOperand.isNullable());
    case Op::ExternConvertAny: return ValType::makeRef(AbstractHeap::Extern, firstOperand.isNullable());
    case Op::RefI31: return ValType::makeRef(AbstractHeap::I31, false);
    default: return getOpcodeInfo(instruction.op).result;
  }
}

}  // namespace whittle::wasm
