#include "wasm/code.h"

namespace whittle::wasm {
namespace {

u32 getMemArgSize(const Instruction& access) {
  return 1 + (access.index == 0 ? 0 : getUlebSize(access.index)) + getUlebSize(access.getBits());
}

u32 getImmediateSize(const Instruction& instruction, Immediate immediate) {
  if (isSingleIndex(immediate)) return getUlebSize(instruction.index);
  switch (immediate) {
    using enum Immediate;
    case None: return 0;
    case BlockType: return getEncodedSize(instruction.getBlockType());
    case TryTable: return getEncodedSize(instruction.getBlockType()) + getUlebSize(instruction.second);
    case LabelTable: return getUlebSize(instruction.second - 1);
    case BranchCast:
      return 1 + getUlebSize(instruction.index) + getEncodedSize(instruction.getCastSource().getHeap()) +
             getEncodedSize(instruction.getType().getHeap());
    case Access: return getMemArgSize(instruction);
    case AccessAndLane: return getMemArgSize(instruction) + 1;
    case Lane:
    case ZeroByte: return 1;
    case I32: return getSlebSize(static_cast<i32>(instruction.second));
    case I64: return getSlebSize(static_cast<i64>(instruction.getBits()));
    case F32: return 4;
    case F64: return 8;
    case V128: return 16;
    case ValueType:
      return instruction.op == Op::SelectTyped ? 1 + getEncodedSize(instruction.getType())
                                               : getEncodedSize(instruction.getType().getHeap());
    default: return getUlebSize(instruction.index) + getUlebSize(instruction.second);
  }
}

}  // namespace

bool mayConstantTrap(const Code& expression) {
  constexpr u32 kMaxSafeArrayLength = 1U << 20;
  const Instruction* previous = nullptr;
  for (const Instruction& instruction : expression.instructions) {
    if (getOpcodeInfo(instruction.op).effects.has(Effect::Traps) &&
        (previous->op != Op::I32Const || previous->second > kMaxSafeArrayLength))
      return true;
    previous = &instruction;
  }
  return false;
}

u32 getEncodedSize(HeapType heap) { return heap.isIndex() ? getSlebSize(heap.getIndex()) : 1; }

u32 getEncodedSize(ValType type) {
  const bool hasShorthand = !type.isRef() || (type.isNullable() && !type.getHeap().isIndex());
  return hasShorthand ? 1 : 1 + getEncodedSize(type.getHeap());
}

u32 getEncodedSize(BlockType type) {
  return type.isIndex() ? getSlebSize(type.getIndex()) : getEncodedSize(type.getResult());
}

u32 getEncodedSize(const Instruction& instruction) {
  const OpInfo& info = getOpcodeInfo(instruction.op);
  return (info.prefix == 0 ? 1 : 1 + getUlebSize(info.code)) + getImmediateSize(instruction, info.immediate);
}

u32 getEncodedSize(const Code& code, const Instruction& instruction) {
  u32 size = getEncodedSize(instruction);
  if (instruction.op == Op::BrTable) {
    for (const u32 label : code.getLabels(instruction)) size += getUlebSize(label);
  } else if (instruction.op == Op::TryTable) {
    for (const Catch& clause : code.getCatches(instruction))
      size += 1 + (clause.tag == kNone ? 0 : getUlebSize(clause.tag)) + getUlebSize(clause.label);
  }
  return size;
}

u32 getEncodedSize(const Code& code) {
  u32 size = 0;
  for (const Instruction& instruction : code.instructions) size += getEncodedSize(code, instruction);
  return size;
}

}  // namespace whittle::wasm
