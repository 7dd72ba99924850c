// The size cost model: estimated bytes for code constructs, before indices and label depths are known.
// `getEncodedSize` returns the exact size of an existing instruction.
#pragma once

#include "support/integers.h"

namespace whittle::cost {

/// A read or a write of a local or a global.
inline constexpr i32 kAccess = 2;
inline constexpr i32 kDrop = 1;
inline constexpr i32 kCall = 3;
/// A `br` or `br_if`.
inline constexpr i32 kJump = 2;
/// A `block` with its type and its `end`.
inline constexpr i32 kLabel = 3;
/// Overhead of a function: its function section entry, body size and local declaration count.
inline constexpr i32 kFunction = 4;
/// Overhead of a global, excluding its initial value: its type, mutability and `end`.
inline constexpr i32 kGlobal = 3;

/// Returns the size of a function type with `valueCount` parameters and results in total.
constexpr i32 getSignatureCost(u32 valueCount) { return 3 + static_cast<i32>(valueCount); }

/// Numbers of indices that fit in one or two LEB128 bytes. Heap and block types are signed, which halves the range.
inline constexpr u32 kOneByteIndices = 1U << 7;
inline constexpr u32 kTwoByteIndices = 1U << 14;
inline constexpr u32 kOneByteHeapTypes = 1U << 6;

}  // namespace whittle::cost
