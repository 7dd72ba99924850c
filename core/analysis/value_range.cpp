#include "analysis/value_range.h"

#include <algorithm>

#include "analysis/evaluate.h"
#include "ir/operators.h"

namespace whittle::analysis {
namespace {

using wasm::Op;
using enum wasm::Op;

constexpr u64 kMask32 = 0xFFFFFFFF;

u32 getBitWidth(const ValueRange& range) { return static_cast<u32>(std::popcount(range.mask)); }
u32 countTrailingZeros(const ValueRange& range) { return static_cast<u32>(std::countr_one(range.zeros)); }
bool isNonNegative(const ValueRange& range) { return (range.zeros & range.getSignBit()) != 0; }

void intersectInterval(ValueRange& range, u64 low, u64 span) {
  const u64 start = (low - range.low) & range.mask;
  if (span <= range.mask - start) {
    if (start > range.span) return;
    range.span = std::min(span, range.span - start);
    range.low = low;
  } else if (start > range.span) {
    range.span = std::min(range.span, (start + span) & range.mask);
  } else if (span < range.span) {
    range.low = low;
    range.span = span;
  }
}

/// Refines the range from the known bits, and the known bits from the range.
ValueRange normalizeRange(ValueRange range) {
  range.ones &= ~range.zeros;
  intersectInterval(range, range.ones, range.mask & ~range.zeros & ~range.ones);
  if (range.span == 0) return ValueRange::fromConstant(range.mask, range.low);
  if (range.span <= range.mask - range.low) {
    const u64 common =
        range.mask & ~makeLowMask(static_cast<u32>(std::bit_width(range.low ^ (range.low + range.span))));
    range.zeros |= common & ~range.low;
    range.ones |= common & range.low;
  }
  return range;
}

ValueRange makeBoolean(bool isAlwaysTrue, bool isAlwaysFalse) {
  if (isAlwaysTrue || isAlwaysFalse) return ValueRange::fromConstant(kMask32, isAlwaysTrue);
  return {kMask32, kMask32 - 1, 0, 0, 1};
}

ValueRange evaluateLessOp(const ValueRange& a, const ValueRange& b) {
  return makeBoolean(a.getUnsignedMax() < b.getUnsignedMin(), a.getUnsignedMin() >= b.getUnsignedMax());
}
ValueRange evaluateLessEqualOp(const ValueRange& a, const ValueRange& b) {
  return makeBoolean(a.getUnsignedMax() <= b.getUnsignedMin(), a.getUnsignedMin() > b.getUnsignedMax());
}

bool areDistinct(const ValueRange& a, const ValueRange& b) {
  return ((a.zeros & b.ones) | (a.ones & b.zeros)) != 0 ||
         (((b.low - a.low) & a.mask) > a.span && ((a.low - b.low) & a.mask) > b.span);
}

ValueRange computeComplement(const ValueRange& a) {
  return {a.mask, a.ones, a.zeros, ~(a.low + a.span) & a.mask, a.span};
}

ValueRange computeSum(const ValueRange& a, const ValueRange& b, u64 carry) {
  // A bit of the sum is known if it is known in both operands and its carry-in is equal for the minimum and maximum.
  if (a.isUnknown() || b.isUnknown()) return ValueRange::makeFullRange(a.mask);
  const u64 highest = ~a.zeros + ~b.zeros + carry;
  const u64 lowest = a.ones + b.ones + carry;
  const u64 knownCarries = ~(highest ^ a.zeros ^ b.zeros) | (lowest ^ a.ones ^ b.ones);
  const u64 known = (a.zeros | a.ones) & (b.zeros | b.ones) & knownCarries;
  const bool coversAll = a.span >= a.mask - b.span;
  return normalizeRange({a.mask, ~lowest & known, lowest & known, coversAll ? 0 : (a.low + b.low + carry) & a.mask,
                         coversAll ? a.mask : a.span + b.span});
}

ValueRange computeProduct(const ValueRange& a, const ValueRange& b) {
  const ValueRange aligned =
      ValueRange::fromBits(a.mask, makeLowMask(countTrailingZeros(a) + countTrailingZeros(b)), 0);
  if (a.getUnsignedMax() != 0 && b.getUnsignedMax() > a.mask / a.getUnsignedMax()) return aligned;
  return aligned.intersectRanges(
      ValueRange::fromBounds(a.mask, a.getUnsignedMin() * b.getUnsignedMin(), a.getUnsignedMax() * b.getUnsignedMax()));
}

ValueRange computeShift(Op op, const ValueRange& a, const ValueRange& b) {
  if (op == I32ShrS && isNonNegative(a)) op = I32ShrU;
  if (!b.isConstant()) {
    if (op == I32Shl) return ValueRange::fromBits(a.mask, makeLowMask(countTrailingZeros(a)), 0);
    return op == I32ShrU ? ValueRange::fromBounds(a.mask, 0, a.getUnsignedMax()) : ValueRange::makeFullRange(a.mask);
  }
  const auto count = static_cast<u32>(b.low % getBitWidth(a));
  if (op == I32Shl) {
    const ValueRange bits = ValueRange::fromBits(a.mask, a.zeros << count | makeLowMask(count), a.ones << count);
    if (a.getUnsignedMax() > a.mask >> count) return bits;
    return bits.intersectRanges(
        ValueRange::fromBounds(a.mask, a.getUnsignedMin() << count, a.getUnsignedMax() << count));
  }
  if (op == I32ShrS) {
    const ValueRange biased = a.flipSignBit();
    const u64 bias = a.getSignBit() >> count;
    return ValueRange::fromBounds(a.mask, (biased.getUnsignedMin() >> count) - bias,
                                  (biased.getUnsignedMax() >> count) - bias);
  }
  return normalizeRange({a.mask, a.mask & (a.zeros >> count | ~(a.mask >> count)), a.ones >> count,
                         a.getUnsignedMin() >> count, (a.getUnsignedMax() >> count) - (a.getUnsignedMin() >> count)});
}

ValueRange computeSignExtension(u64 mask, const ValueRange& a, u32 bits) {
  const u64 half = u64{1} << (bits - 1);
  const u64 start = (a.low + half) & makeLowMask(bits);
  const ValueRange range = a.span <= makeLowMask(bits) - start
                               ? ValueRange::fromBounds(mask, start - half, start - half + a.span)
                               : makeExtendedRange(mask, bits, true);
  return range.intersectRanges(ValueRange::fromBits(mask, a.zeros & makeLowMask(bits), a.ones & makeLowMask(bits)));
}

}  // namespace

ValueRange ValueRange::fromBounds(u64 mask, u64 low, u64 high) {
  return normalizeRange({.mask = mask, .low = low & mask, .span = (high - low) & mask});
}

ValueRange ValueRange::fromBits(u64 mask, u64 zeros, u64 ones) {
  return normalizeRange({mask, zeros & mask, ones & mask, 0, mask});
}

ValueRange ValueRange::flipSignBit() const {
  const u64 flipped = (zeros | ones) & getSignBit();
  return {mask, zeros ^ flipped, ones ^ flipped, low ^ getSignBit(), span};
}

ValueRange ValueRange::intersectRanges(const ValueRange& other) const {
  if (isUnknown()) return other;
  ValueRange intersection{mask, zeros | other.zeros, ones | other.ones, low, span};
  intersectInterval(intersection, other.low, other.span);
  return normalizeRange(intersection);
}

ValueRange ValueRange::joinRanges(const ValueRange& other) const {
  if (isUnknown() || other.isUnknown()) return makeFullRange(mask);
  const auto computeCoveringSpan = [](const ValueRange& from, const ValueRange& to) {
    const u64 start = (to.low - from.low) & from.mask;
    return to.span > from.mask - start ? from.mask : std::max(from.span, start + to.span);
  };
  const u64 fromThis = computeCoveringSpan(*this, other);
  const u64 fromOther = computeCoveringSpan(other, *this);
  return normalizeRange({mask, zeros & other.zeros, ones & other.ones, fromThis <= fromOther ? low : other.low,
                         std::min(fromThis, fromOther)});
}

ValueRange makeExtendedRange(u64 mask, u32 bits, bool isSigned) {
  const u64 bias = isSigned ? u64{1} << (bits - 1) : 0;
  return ValueRange::fromBounds(mask, -bias, makeLowMask(bits) - bias);
}

ValueRange inferRange(Op op, const ValueRange& left, const ValueRange& right) {
  const wasm::OpInfo& info = wasm::getOpcodeInfo(op);
  const u64 mask = ValueRange::getTypeMask(info.result);
  const ValueRange& a = left;
  const ValueRange& b = info.operandCount == 2 ? right : left;
  if (a.isConstant() && b.isConstant())
    if (const std::optional<u64> result = evaluateScalar(op, a.low, b.low))
      return ValueRange::fromConstant(mask, *result);

  switch (const Op narrow = ir::to32BitOp(op)) {
    case I32Eqz: return makeBoolean(false, a.isNonzero());
    case I32Eq: return makeBoolean(false, areDistinct(a, b));
    case I32Ne: return makeBoolean(areDistinct(a, b), false);
    case I32LtU: return evaluateLessOp(a, b);
    case I32GtU: return evaluateLessOp(b, a);
    case I32LeU: return evaluateLessEqualOp(a, b);
    case I32GeU: return evaluateLessEqualOp(b, a);
    case I32LtS: return evaluateLessOp(a.flipSignBit(), b.flipSignBit());
    case I32GtS: return evaluateLessOp(b.flipSignBit(), a.flipSignBit());
    case I32LeS: return evaluateLessEqualOp(a.flipSignBit(), b.flipSignBit());
    case I32GeS: return evaluateLessEqualOp(b.flipSignBit(), a.flipSignBit());
    case I32Clz:
    case I32Ctz:
    case I32Popcnt:
      return ValueRange::fromBounds(mask, 0, getBitWidth(a) - (narrow != I32Popcnt && a.isNonzero() ? 1 : 0));
    case I32Add: return computeSum(a, b, 0);
    case I32Sub: return computeSum(a, computeComplement(b), 1);
    case I32Mul: return computeProduct(a, b);
    case I32DivU: return ValueRange::fromBounds(mask, 0, a.getUnsignedMax() / std::max<u64>(b.getUnsignedMin(), 1));
    case I32RemU: return ValueRange::fromBounds(mask, 0, std::min(a.getUnsignedMax(), b.getUnsignedMax() - 1));
    case I32And:
      return normalizeRange(
          {mask, a.zeros | b.zeros, a.ones & b.ones, 0, std::min(a.getUnsignedMax(), b.getUnsignedMax())});
    case I32Or: {
      const u64 minimum = std::max(a.getUnsignedMin(), b.getUnsignedMin());
      return normalizeRange({mask, a.zeros & b.zeros, a.ones | b.ones, minimum, mask - minimum});
    }
    case I32Xor:
      return ValueRange::fromBits(mask, (a.zeros & b.zeros) | (a.ones & b.ones),
                                  (a.zeros & b.ones) | (a.ones & b.zeros));
    case I32Shl:
    case I32ShrS:
    case I32ShrU: return computeShift(narrow, a, b);
    case I32WrapI64: return normalizeRange({mask, a.zeros & mask, a.ones & mask, a.low & mask, std::min(a.span, mask)});
    case I64ExtendI32U:
      return normalizeRange(
          {mask, a.zeros | ~kMask32, a.ones, a.getUnsignedMin(), a.getUnsignedMax() - a.getUnsignedMin()});
    case I64ExtendI32S:
    case I64Extend32S: return computeSignExtension(mask, a, 32);
    case I32Extend8S:
    case I64Extend8S: return computeSignExtension(mask, a, 8);
    case I32Extend16S:
    case I64Extend16S: return computeSignExtension(mask, a, 16);
    default: return ValueRange::makeFullRange(mask);
  }
}

ValueRange constrainRange(Op comparison, const ValueRange& left, const ValueRange& right) {
  const Op op = ir::to32BitOp(comparison);
  if (op == I32Eq) return left.intersectRanges(right);
  if (op == I32Ne)
    return right.isConstant() ? left.intersectRanges(ValueRange::fromBounds(left.mask, right.low + 1, right.low - 1))
                              : left;
  const bool isSigned = ir::isSignedComparison(op);
  const u64 strict = op <= I32GtU ? 1 : 0;
  const ValueRange bound = isSigned ? right.flipSignBit() : right;
  const bool isBelow = op == I32LtS || op == I32LtU || op == I32LeS || op == I32LeU;
  const ValueRange allowed = isBelow ? ValueRange::fromBounds(left.mask, 0, bound.getUnsignedMax() - strict)
                                     : ValueRange::fromBounds(left.mask, bound.getUnsignedMin() + strict, left.mask);
  return left.intersectRanges(isSigned ? allowed.flipSignBit() : allowed);
}

}  // namespace whittle::analysis
