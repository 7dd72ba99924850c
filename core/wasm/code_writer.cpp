#include "wasm/code_writer.h"

#include "wasm/binary_format.h"

namespace whittle::wasm {

void CodeWriter::writeHeapType(HeapType heap) {
  if (heap.isIndex()) return out_.writeSignedLeb(heap.getIndex());
  out_.writeByte(std::to_underlying(heap.getHeapKind()));
}

void CodeWriter::writeValueType(ValType type) {
  constexpr std::array kCodes{kEmptyBlockCode, kI32Code, kI64Code, kF32Code, kF64Code,
                              kV128Code,       kI8Code,  kI16Code, kRefCode, kRefNullCode};
  if (!type.isNullable() || type.getHeap().isIndex()) out_.writeByte(kCodes[type.getKind()]);
  if (type.isRef()) writeHeapType(type.getHeap());
}

void CodeWriter::writeDefinedType(const DefinedType& type) {
  if (!type.isFinal || type.supertype != kNone) {
    out_.writeByte(type.isFinal ? kSubFinalCode : kSubCode);
    out_.writeLeb(type.supertype == kNone ? 0 : 1);
    if (type.supertype != kNone) out_.writeLeb(type.supertype);
  }
  if (type.kind == DefinedType::Kind::Function) {
    out_.writeByte(kFuncCode);
    for (const std::vector<ValType>* types : {&type.params, &type.results}) {
      out_.writeLeb(types->size());
      for (const ValType element : *types) writeValueType(element);
    }
    return;
  }
  out_.writeByte(type.kind == DefinedType::Kind::Struct ? kStructCode : kArrayCode);
  if (type.kind == DefinedType::Kind::Struct) out_.writeLeb(type.fields.size());
  for (const Field field : type.fields) {
    writeValueType(field.type);
    out_.writeByte(field.isMutable ? 1 : 0);
  }
}

void CodeWriter::writeLocals(std::span<const ValType> types) {
  const auto isEndOfRun = [&](u32 i) { return i + 1 == types.size() || types[i] != types[i + 1]; };
  u32 runs = 0;
  for (u32 i = 0; i < types.size(); ++i) runs += isEndOfRun(i) ? 1 : 0;
  out_.writeLeb(runs);
  for (u32 i = 0, start = 0; i < types.size(); ++i) {
    if (!isEndOfRun(i)) continue;
    out_.writeLeb(i + 1 - std::exchange(start, i + 1));
    writeValueType(types[i]);
  }
}

void CodeWriter::writeBlockType(BlockType type) {
  if (!type.isIndex()) return writeValueType(type.getResult());
  const DefinedType& signature = module_.types[type.getIndex()];
  if (signature.params.empty() && signature.results.size() <= 1) {
    const ValType result = signature.results.empty() ? ValType() : signature.results[0];
    if (getEncodedSize(result) <= getEncodedSize(type) || !module_.features.has(Feature::MultiValue))
      return writeValueType(result);
  }
  out_.writeSignedLeb(type.getIndex());
}

void CodeWriter::writeMemArg(const Instruction& access) {
  out_.writeByte(access.alignLog2 | (access.index == 0 ? 0 : kExplicitMemory));
  if (access.index != 0) out_.writeLeb(access.index);
  out_.writeLeb(access.getBits());
}

void CodeWriter::writeRareImmediates(const Instruction& instruction, const Code& code) {
  switch (getOpcodeInfo(instruction.op).immediate) {
    case Immediate::TryTable:
      writeBlockType(instruction.getBlockType());
      out_.writeLeb(instruction.second);
      for (const Catch& clause : code.getCatches(instruction)) {
        out_.writeByte((clause.tag == kNone ? kCatchAll : 0) | (clause.withReference ? kCatchReference : 0));
        if (clause.tag != kNone) out_.writeLeb(clause.tag);
        out_.writeLeb(clause.label);
      }
      return;
    case Immediate::LabelTable:
      out_.writeLeb(instruction.second - 1);
      for (const u32 label : code.getLabels(instruction)) out_.writeLeb(label);
      return;
    case Immediate::BranchCast:
      out_.writeByte((instruction.getCastSource().isNullable() ? kSourceNullable : 0) |
                     (instruction.getType().isNullable() ? kTargetNullable : 0));
      out_.writeLeb(instruction.index);
      writeHeapType(instruction.getCastSource().getHeap());
      return writeHeapType(instruction.getType().getHeap());
    case Immediate::AccessAndLane: writeMemArg(instruction); [[fallthrough]];
    case Immediate::Lane: return out_.writeByte(instruction.lane);
    case Immediate::F32: return out_.writeLittleEndian(instruction.getBits(), 4);
    case Immediate::F64: return out_.writeLittleEndian(instruction.getBits(), 8);
    case Immediate::V128: return out_.writeBytes(code.getVector(instruction));
    case Immediate::ValueType:
      if (instruction.op != Op::SelectTyped) return writeHeapType(instruction.getType().getHeap());
      out_.writeLeb(1);
      return writeValueType(instruction.getType());
    case Immediate::ZeroByte: return out_.writeByte(0);
    default: out_.writeLeb(instruction.index); return out_.writeLeb(instruction.second);
  }
}

void CodeWriter::writeInstruction(const Instruction& instruction, const Code& code) {
  const bool isUntypedSelect = instruction.op == Op::SelectTyped && !instruction.getType().isRef();
  const OpInfo& info = getOpcodeInfo(isUntypedSelect ? Op::Select : instruction.op);
  if (info.prefix == 0) {
    // IR-only instructions such as `Assume` encode to zero bytes, so code that contains them can be measured.
    if (info.code != kNoCode) out_.writeByte(static_cast<u8>(info.code));
  } else {
    out_.writeByte(info.prefix);
    out_.writeLeb(info.code + (info.immediate == Immediate::ValueType && instruction.getType().isNullable() ? 1 : 0));
  }
  if (isSingleIndex(info.immediate)) return out_.writeLeb(instruction.index);
  switch (info.immediate) {
    case Immediate::None: return;
    case Immediate::I32: return out_.writeSignedLeb(static_cast<i32>(instruction.second));
    case Immediate::I64: return out_.writeSignedLeb(static_cast<i64>(instruction.getBits()));
    case Immediate::Access: return writeMemArg(instruction);
    case Immediate::BlockType: return writeBlockType(instruction.getBlockType());
    default: return writeRareImmediates(instruction, code);
  }
}

void CodeWriter::writeCode(const Code& code) {
  for (const Instruction& instruction : code.instructions) writeInstruction(instruction, code);
}

}  // namespace whittle::wasm
