// Value and heap types, each packed into one word.
#pragma once

#include "support/integers.h"

namespace whittle::wasm {

/// The enumerator values are the binary format's type codes.
enum class AbstractHeap : u8 {
  Exn = 0x69,
  Array = 0x6A,
  Struct = 0x6B,
  I31 = 0x6C,
  Eq = 0x6D,
  Any = 0x6E,
  Extern = 0x6F,
  Func = 0x70,
  None = 0x71,
  NoExtern = 0x72,
  NoFunc = 0x73,
  NoExn = 0x74,
};

/// A type index or an abstract heap type.
class HeapType {
 public:
  constexpr HeapType(AbstractHeap heap) : bits_(kAbstract | static_cast<u32>(heap)) {}  // NOLINT(*-explicit-*)
  static constexpr HeapType fromIndex(u32 index) { return HeapType(index); }
  static constexpr HeapType fromBits(u32 bits) { return HeapType(bits); }

  constexpr bool isIndex() const { return (bits_ & kAbstract) == 0; }
  constexpr u32 getIndex() const { return bits_; }
  constexpr AbstractHeap getHeapKind() const { return static_cast<AbstractHeap>(bits_ & 0xFF); }
  constexpr u32 toBits() const { return bits_; }
  /// Returns whether null is the only value of this type.
  constexpr bool isBottom() const { return !isIndex() && getHeapKind() >= AbstractHeap::None; }

  friend constexpr bool operator==(HeapType, HeapType) = default;

 private:
  static constexpr u32 kAbstract = 1U << 27;
  explicit constexpr HeapType(u32 bits) : bits_(bits) {}
  u32 bits_;
};

/// `==` compares bits, although two indices may denote equivalent types: see `TypeSpace::getCanonicalType`.
class ValType {
 public:
  /// `Void` denotes the absence of a value. `I8` and `I16` occur only in fields.
  enum Kind : u8 { Void, I32, I64, F32, F64, V128, I8, I16, Ref, RefNull };

  constexpr ValType(Kind kind = Void) : bits_(kind) {}  // NOLINT(*-explicit-*)
  static constexpr ValType makeRef(HeapType heap, bool nullable) {
    return fromBits(heap.toBits() << 4 | (nullable ? RefNull : Ref));
  }
  static constexpr ValType fromBits(u32 bits) {
    ValType type;
    type.bits_ = bits;
    return type;
  }

  constexpr Kind getKind() const { return static_cast<Kind>(bits_ & 15); }
  constexpr u32 toBits() const { return bits_; }
  constexpr bool isVoid() const { return bits_ == Void; }
  constexpr bool isInteger() const { return bits_ == I32 || bits_ == I64; }
  constexpr bool isFloat() const { return bits_ == F32 || bits_ == F64; }
  constexpr bool isPacked() const { return bits_ == I8 || bits_ == I16; }
  constexpr bool isRef() const { return getKind() == Ref || getKind() == RefNull; }
  constexpr bool isNullable() const { return getKind() == RefNull; }
  /// Returns whether this type has a default value, so that a local needs no explicit initialization.
  constexpr bool isDefaultable() const { return getKind() != Ref; }
  constexpr HeapType getHeap() const { return HeapType::fromBits(bits_ >> 4); }
  constexpr ValType asNullable() const { return isRef() ? makeRef(getHeap(), true) : *this; }
  constexpr ValType asNonNull() const { return isRef() ? makeRef(getHeap(), false) : *this; }
  constexpr ValType asUnpacked() const { return isPacked() ? I32 : *this; }

  friend constexpr bool operator==(ValType, ValType) = default;

 private:
  u32 bits_;
};

/// The type of a `block`, `loop`, `if`, `try` or `try_table`: one result or none, or a function type's index.
class BlockType {
 public:
  constexpr BlockType(ValType result = {}) : bits_(result.toBits()) {}  // NOLINT(*-explicit-*)
  static constexpr BlockType fromIndex(u32 index) { return fromBits(index << 4 | kIndex); }
  static constexpr BlockType fromBits(u32 bits) { return ValType::fromBits(bits); }

  constexpr bool isIndex() const { return (bits_ & 15) == kIndex; }
  constexpr u32 getIndex() const { return bits_ >> 4; }
  constexpr ValType getResult() const { return ValType::fromBits(bits_); }
  constexpr u32 toBits() const { return bits_; }

 private:
  static constexpr u32 kIndex = 15;
  u32 bits_;
};

}  // namespace whittle::wasm
