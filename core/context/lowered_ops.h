// The operations that `lower` removes, and that no rewrite may reintroduce.
#pragma once

#include "context/policy.h"
#include "wasm/code.h"

namespace whittle {

/// Returns the lowering that removes `instruction`, or the empty set.
inline Flags<Lowering> getLowering(const wasm::Instruction& instruction) {
  using enum wasm::Op;
  const wasm::Op op = instruction.op;
  if (isOneOf(op, I64Mul, I64DivS, I64DivU, I64RemS, I64RemU) ||
      isOneOf(op, I32Rotl, I32Rotr, I32Ctz, I32Popcnt, I64Rotl, I64Rotr, I64Ctz, I64Popcnt) ||
      isOneOf(op, F32Nearest, F32Trunc, F32Copysign, F64Nearest, F64Trunc, F64Copysign))
    return Lowering::Js;
  if (isOneOf(op, F32Load, F64Load, F32Store, F64Store) && instruction.alignLog2 < getOpcodeInfo(op).accessLog2)
    return Lowering::Js;
  if (isOneOf(op, MemoryCopy, MemoryFill, MemoryInit, DataDrop)) return Lowering::BulkMemory;
  const wasm::Features feature = getOpcodeInfo(op).feature;
  if (feature.has(wasm::Feature::SignExtension)) return Lowering::SignExtension;
  if (feature.has(wasm::Feature::NontrappingConversion)) return Lowering::NontrappingConversion;
  return {};
}

/// Returns whether the translator emits better JavaScript for `op` than for its `js` lowering.
inline bool isTranslatedDirectly(wasm::Op op) {
  using enum wasm::Op;
  return isOneOf(op, I64Mul, F32Trunc, F64Trunc) || getOpcodeInfo(op).immediate == wasm::Immediate::Access;
}

/// Returns whether `policy` forbids `instruction` in the output. For a float access, that depends on its alignment.
inline bool isLowered(const Policy& policy, const wasm::Instruction& instruction) {
  return !policy.lower.empty() && policy.lower.has(getLowering(instruction)) &&
         !(policy.isForTranslation && isTranslatedDirectly(instruction.op));
}

}  // namespace whittle
