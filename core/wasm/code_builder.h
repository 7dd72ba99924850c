// A builder that rewrites the stack code of a function, or generates it for a new function.
#pragma once

#include "wasm/module_builder.h"

namespace whittle::wasm {

using Instructions = std::vector<Instruction>;
using Types = std::span<const ValType>;

inline Instruction makeOp(Op op, u32 index = 0) { return {.op = op, .index = index}; }
inline Instruction makeI32(u32 value) { return makeConstant(Op::I32Const, value); }
inline Instruction makeI64(u64 value) { return makeConstant(Op::I64Const, value); }

inline i64 sumEncodedSizes(std::span<const Instruction> instructions) {
  i64 size = 0;
  for (const Instruction& instruction : instructions) size += getEncodedSize(instruction);
  return size;
}

class CodeBuilder {
 public:
  /// Moves the code out of `function`, which must have its final type. Other functions may be added meanwhile.
  CodeBuilder(Module& module, u32 function);
  /// Moves the emitted code and the locals into the function.
  void finishFunction();

  void emit(Instruction instruction);
  void emit(Op op, u32 index = 0) { emit(makeOp(op, index)); }
  void emit(std::initializer_list<Instruction> instructions);
  void openConstruct(Op construct, Types params, Types results);
  /// Emits `instruction` unchanged, and uses its origin for subsequent instructions.
  void emitCopy(const Instruction& instruction);
  /// Emits the default value of `type`.
  void emitZero(ValType type);

  u32 addLocal(ValType type);
  /// Pops values of `types` into scratch locals, which are reserved until `releaseScratch`.
  std::vector<u32> spillValues(Types types);
  void releaseScratch() { scratchInUse_.clear(); }
  void reloadValues(std::span<const u32> sources, Types types);
  /// Move values between the stack and `globals`. A read nulls a reference global, so that it keeps no object alive.
  void writeGlobals(std::span<const u32> globals);
  void readGlobals(std::span<const u32> globals, Types types);

  /// Returns the instructions emitted from index `start` onwards.
  std::span<const Instruction> getCodeFrom(size_t start) const { return std::span(code.instructions).subspan(start); }
  size_t size() const { return code.instructions.size(); }

  const Instructions oldCode;
  /// Inherits the immediate pools of `oldCode`.
  Code code;
  std::vector<ValType> locals;
  u32 origin = kNone;

 private:
  Module& module_;
  u32 function_;
  std::map<u32, std::vector<u32>> scratch_;
  std::map<u32, u32> scratchInUse_;
};

}  // namespace whittle::wasm
