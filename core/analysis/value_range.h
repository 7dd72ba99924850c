// Value range and known-bits analysis for integers. A reference is modeled as one bit, which is 0 for null.
#pragma once

#include "wasm/opcode.h"

namespace whittle::analysis {

/// The range is a wrapped interval, so it represents both signed and unsigned bounds, and can express "nonzero".
/// Contradictory facts occur only in unreachable code, where any result is sound.
struct ValueRange {
  u64 mask = ~u64{0};  ///< All bits of the type.
  u64 zeros = 0;
  u64 ones = 0;
  u64 low = 0;
  u64 span = ~u64{0};  ///< The value is in [`low`, `low + span`], with wraparound.

  static constexpr u64 getTypeMask(wasm::ValType type) {
    return type == wasm::ValType::I32 ? 0xFFFFFFFF : type.isRef() ? 1 : ~u64{0};
  }
  static ValueRange makeFullRange(u64 mask) { return {.mask = mask, .span = mask}; }
  static ValueRange fromConstant(u64 mask, u64 value) { return {mask, ~value & mask, value & mask, value & mask, 0}; }
  /// Returns the inclusive range from `low` to `high`, which wraps if `high < low`.
  static ValueRange fromBounds(u64 mask, u64 low, u64 high);
  static ValueRange fromBits(u64 mask, u64 zeros, u64 ones);
  static ValueRange makeNonzeroRange(u64 mask) { return fromBounds(mask, 1, mask); }

  bool isUnknown() const { return span == mask && (zeros | ones) == 0; }
  bool isConstant() const { return span == 0; }
  bool isZero() const { return span == 0 && low == 0; }
  bool isNonzero() const { return !contains(0); }
  bool contains(u64 value) const {
    return ((value - low) & mask) <= span && (value & zeros) == 0 && (~value & ones) == 0;
  }
  u64 getSignBit() const { return mask ^ mask >> 1; }
  u64 getUnsignedMin() const { return span > mask - low ? ones : low; }
  u64 getUnsignedMax() const { return span > mask - low ? mask & ~zeros : low + span; }
  /// Flips the sign bit of every value, which maps signed order to unsigned order.
  ValueRange flipSignBit() const;

  /// Returns a superset of the intersection with `other`.
  ValueRange intersectRanges(const ValueRange& other) const;
  /// Returns a superset of the union with `other`.
  ValueRange joinRanges(const ValueRange& other) const;

  friend bool operator==(const ValueRange&, const ValueRange&) = default;
};

/// Returns the result range of the integer `op`, assuming that it does not trap. A unary `op` ignores `right`.
ValueRange inferRange(wasm::Op op, const ValueRange& left, const ValueRange& right);

/// Returns `left` narrowed by the assumption that the integer `comparison` of `left` and `right` is true.
ValueRange constrainRange(wasm::Op comparison, const ValueRange& left, const ValueRange& right);

/// Returns the range of a `bits`-bit integer, sign- or zero-extended to the width of `mask`.
ValueRange makeExtendedRange(u64 mask, u32 bits, bool isSigned);

}  // namespace whittle::analysis
