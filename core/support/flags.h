// A bit set of enumerators. Their values are bit positions or, for a 64-bit enum, masks.
#pragma once

#include <initializer_list>
#include <type_traits>

#include "support/integers.h"

namespace whittle {

template <typename Enum>
class Flags {
 public:
  using Bits = std::conditional_t<sizeof(Enum) == sizeof(u64), u64, u32>;

  constexpr Flags() = default;
  constexpr Flags(Enum member) : bits_(static_cast<Bits>(member)) {  // NOLINT(*-explicit-*)
    if constexpr (sizeof(Enum) != sizeof(u64)) bits_ = Bits{1} << bits_;
  }
  constexpr Flags(std::initializer_list<Enum> members) {
    for (const Enum member : members) *this |= member;
  }

  static constexpr Flags fromBits(Bits bits) {
    Flags flags;
    flags.bits_ = bits;
    return flags;
  }

  constexpr Bits toBits() const { return bits_; }
  constexpr bool empty() const { return bits_ == 0; }
  /// Returns whether any member of `other` is in the set.
  constexpr bool has(Flags other) const { return (bits_ & other.bits_) != 0; }
  constexpr Flags without(Flags other) const { return fromBits(bits_ & ~other.bits_); }
  constexpr Flags& operator|=(Flags other) { return *this = *this | other; }

  friend constexpr Flags operator|(Flags left, Flags right) { return fromBits(left.bits_ | right.bits_); }
  friend constexpr Flags operator&(Flags left, Flags right) { return fromBits(left.bits_ & right.bits_); }
  friend constexpr bool operator==(Flags, Flags) = default;

 private:
  Bits bits_ = 0;
};

}  // namespace whittle
