// Structural hashing and equality of instructions across different `Code` objects.
#pragma once

#include "support/hash.h"
#include "wasm/code.h"

namespace whittle::passes {

u64 hashPooledInstruction(const wasm::Code& code, const wasm::Instruction& instruction);
bool hasSamePooledImmediates(const wasm::Code& leftCode, const wasm::Instruction& left, const wasm::Code& rightCode,
                             const wasm::Instruction& right);

inline bool usesPool(wasm::Op op) {
  using enum wasm::Op;
  return op == BrTable || op == TryTable || op == V128Const || op == I8x16Shuffle;
}

inline u64 hashInstruction(const wasm::Code& code, const wasm::Instruction& instruction) {
  if (usesPool(instruction.op)) [[unlikely]]
    return hashPooledInstruction(code, instruction);
  const u32 head = static_cast<u32>(instruction.op) | u32{instruction.alignLog2} << 16 | u32{instruction.lane} << 24;
  return mixHash(mixHash(0, u64{instruction.index} << 32 | head), instruction.getBits());
}

inline bool isSameInstruction(const wasm::Code& leftCode, const wasm::Instruction& left, const wasm::Code& rightCode,
                              const wasm::Instruction& right) {
  if (left.op != right.op || left.getBits() != right.getBits()) return false;
  if (usesPool(left.op)) return hasSamePooledImmediates(leftCode, left, rightCode, right);
  return left.index == right.index && left.alignLog2 == right.alignLog2 && left.lane == right.lane;
}

/// Appends `instruction` to `to`, copying its pooled immediates from `from`.
void appendInstruction(wasm::Code& to, const wasm::Code& from, wasm::Instruction instruction);

}  // namespace whittle::passes
