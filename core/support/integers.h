// Short names for the fixed-width integers, and the sizes of their LEB128 encodings.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace whittle {

using u8 = std::uint8_t;
using u16 = std::uint16_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i8 = std::int8_t;
using i16 = std::int16_t;
using i32 = std::int32_t;
using i64 = std::int64_t;

using Bytes = std::vector<u8>;
using ByteView = std::span<const u8>;

inline std::string_view asText(ByteView bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }
inline ByteView asBytes(std::string_view text) { return {reinterpret_cast<const u8*>(text.data()), text.size()}; }

/// Sentinel for an absent index or offset.
inline constexpr u32 kNone = ~u32{0};

/// Returns the element count of `container` as a `u32`, the type of all indices.
constexpr u32 count(const auto& container) { return static_cast<u32>(container.size()); }

constexpr u64 makeLowMask(u32 bits) { return bits >= 64 ? ~u64{0} : (u64{1} << bits) - 1; }

constexpr u32 getUlebSize(u64 value) { return (static_cast<u32>(std::bit_width(value | 1)) + 6) / 7; }

constexpr u32 getSlebSize(i64 value) {
  return (static_cast<u32>(std::bit_width(static_cast<u64>(value < 0 ? ~value : value))) + 7) / 7;
}

}  // namespace whittle
