#include "lower/constant_operands.h"

#include <bit>

namespace whittle::lower {
namespace {

using enum Op;

std::optional<Instructions> expandRotation(ValType type, u64 leftCount, ScratchAllocator getScratch) {
  const bool is64 = type == ValType::I64;
  const u32 width = is64 ? 64 : 32;
  const u32 left = leftCount % width;
  if (left == 0) return Instructions();
  const u32 value = getScratch(type);
  if (value == kNone) return std::nullopt;
  const Op constOp = is64 ? I64Const : I32Const;
  return Instructions{
      makeOp(LocalTee, value),     makeConstant(constOp, left),         makeOp(is64 ? I64Shl : I32Shl),
      makeOp(LocalGet, value),     makeConstant(constOp, width - left), makeOp(is64 ? I64ShrU : I32ShrU),
      makeOp(is64 ? I64Or : I32Or)};
}

std::optional<Instructions> expandMultiply(u64 factor, ScratchAllocator getScratch) {
  if (factor == 0) return Instructions{makeOp(Drop), makeI64(0)};
  const u32 shift = std::countr_zero(factor);
  const u64 odd = static_cast<u64>(static_cast<i64>(factor) >> shift);
  Instructions code;
  if (odd == ~u64{0}) {
    code = {makeI64(odd), makeOp(I64Xor), makeI64(1), makeOp(I64Add)};
  } else if (odd != 1) {
    // Supports only `odd` = 2^n + 1 or `odd` = 2^n - 1.
    const bool isAddition = std::has_single_bit(odd - 1);
    if (!isAddition && !std::has_single_bit(odd + 1)) return std::nullopt;
    const u32 value = getScratch(ValType::I64);
    if (value == kNone) return std::nullopt;
    code = {makeOp(LocalTee, value), makeI64(std::countr_zero(isAddition ? odd - 1 : odd + 1)), makeOp(I64Shl),
            makeOp(LocalGet, value), makeOp(isAddition ? I64Add : I64Sub)};
  }
  if (shift != 0) code.insert(code.end(), {makeI64(shift), makeOp(I64Shl)});
  return code;
}

/// Adds `divisor - 1` to a negative dividend first, because a shift rounds down and a division rounds towards zero.
std::optional<Instructions> expandSignedDivision(Op op, u64 divisor, ScratchAllocator getScratch) {
  if (!std::has_single_bit(divisor) || static_cast<i64>(divisor) < 0) return std::nullopt;
  if (divisor == 1) return op == I64DivS ? Instructions() : Instructions{makeOp(Drop), makeI64(0)};
  const u32 value = getScratch(ValType::I64);
  if (value == kNone) return std::nullopt;
  const u32 shift = std::countr_zero(divisor);
  Instructions code{makeOp(LocalTee, value)};
  if (op == I64RemS) code.push_back(makeOp(LocalGet, value));
  code.insert(code.end(), {makeOp(LocalGet, value), makeI64(63), makeOp(I64ShrS), makeI64(64 - shift), makeOp(I64ShrU),
                           makeOp(I64Add)});
  if (op == I64DivS) {
    code.insert(code.end(), {makeI64(shift), makeOp(I64ShrS)});
  } else {
    code.insert(code.end(), {makeI64(-divisor), makeOp(I64And), makeOp(I64Sub)});
  }
  return code;
}

Instructions expandCopysign(bool isNegative, Op absolute, Op negate) {
  return isNegative ? Instructions{makeOp(absolute), makeOp(negate)} : Instructions{makeOp(absolute)};
}

}  // namespace

std::optional<Instructions> expandConstantOperand(Op op, const Instruction& operand, ScratchAllocator getScratch) {
  if (!isNumberConstant(operand.op)) return std::nullopt;
  const u64 bits = operand.getBits();
  switch (op) {
    case I32Rotl: return expandRotation(ValType::I32, bits, getScratch);
    case I32Rotr: return expandRotation(ValType::I32, -bits, getScratch);
    case I64Rotl: return expandRotation(ValType::I64, bits, getScratch);
    case I64Rotr: return expandRotation(ValType::I64, -bits, getScratch);
    case I32Ctz: return Instructions{makeI32(std::countr_zero(static_cast<u32>(bits)))};
    case I64Ctz: return Instructions{makeI64(std::countr_zero(bits))};
    case I32Popcnt: return Instructions{makeI32(std::popcount(bits))};
    case I64Popcnt: return Instructions{makeI64(std::popcount(bits))};
    case I64Mul: return expandMultiply(bits, getScratch);
    case I64DivS:
    case I64RemS: return expandSignedDivision(op, bits, getScratch);
    case I64DivU:
      if (!std::has_single_bit(bits)) return std::nullopt;
      return Instructions{makeI64(std::countr_zero(bits)), makeOp(I64ShrU)};
    case I64RemU:
      if (!std::has_single_bit(bits)) return std::nullopt;
      return Instructions{makeI64(bits - 1), makeOp(I64And)};
    case F32Copysign: return expandCopysign(bits >> 31 != 0, F32Abs, F32Neg);
    case F64Copysign: return expandCopysign(bits >> 63 != 0, F64Abs, F64Neg);
    default: return std::nullopt;
  }
}

}  // namespace whittle::lower
