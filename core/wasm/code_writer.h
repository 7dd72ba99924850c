// Encodes types and instructions, in their shortest forms.
#pragma once

#include "wasm/byte_writer.h"
#include "wasm/module.h"

namespace whittle::wasm {

class CodeWriter {
 public:
  CodeWriter(ByteWriter& out, const Module& module) : out_(out), module_(module) {}

  void writeValueType(ValType type);
  void writeDefinedType(const DefinedType& type);
  void writeLocals(std::span<const ValType> types);
  void writeInstruction(const Instruction& instruction, const Code& code);
  void writeCode(const Code& code);

 private:
  void writeHeapType(HeapType heap);
  void writeBlockType(BlockType type);
  void writeMemArg(const Instruction& access);
  void writeRareImmediates(const Instruction& instruction, const Code& code);

  ByteWriter& out_;
  const Module& module_;
};

}  // namespace whittle::wasm
