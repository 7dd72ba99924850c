// A cursor that decodes the binary format's primitives, and throws an `Error` on malformed input.
#pragma once

#include <string>
#include <string_view>

#include "support/error.h"
#include "wasm/limits.h"

namespace whittle::wasm {

class ByteReader {
 public:
  explicit ByteReader(ByteView file, LimitKind limits = LimitKind::Input)
      : file_(file.data()), next_(file_), end_(file_ + file.size()), limits_(limits) {}

  /// Returns the offset from the start of the file, even in a reader returned by `readSizedSlice`.
  u32 getOffset() const { return static_cast<u32>(next_ - file_); }
  u32 getBytesLeft() const { return static_cast<u32>(end_ - next_); }
  bool isAtEnd() const { return next_ == end_; }
  ByteView peekRest() const { return {next_, end_}; }

  u8 peekByte() const {
    if (isAtEnd()) [[unlikely]]
      throwUnexpectedEnd();
    return *next_;
  }
  u8 readByte() {
    const u8 value = peekByte();
    ++next_;
    return value;
  }
  /// Consumes the next byte if it is `expected`.
  bool acceptByte(u8 expected) {
    if (peekByte() != expected) return false;
    ++next_;
    return true;
  }

  u32 readLeb32() { return isSingleByteLeb() ? *next_++ : static_cast<u32>(readUnsignedLebSlow(32)); }
  u64 readLeb64() { return isSingleByteLeb() ? *next_++ : readUnsignedLebSlow(64); }
  i64 readSignedLeb(u32 width) {
    return isSingleByteLeb() ? static_cast<i8>(*next_++ << 1) >> 1 : readSignedLebSlow(width);
  }
  u64 readLittleEndian(u32 size);
  ByteView readBytes(u32 size);
  /// Reads a length-prefixed string and validates it as UTF-8.
  std::string_view readName();
  /// Reads a vector length and checks it against the remaining byte count, so that it is safe to allocate.
  u32 readLength();
  /// Reads a vector length, and also checks that the length plus `existingCount` is within `limit`.
  u32 readLength(Limit limit, u32 existingCount = 0);
  /// Consumes a length-prefixed byte range and returns a reader for it.
  ByteReader readSizedSlice() { return readSlice(readLeb32()); }
  ByteReader readSlice(u32 size);

  void checkLimit(u64 amount, Limit limit) const;
  void expectEnd(std::string_view description) const;
  [[noreturn]] void throwMalformed(std::string_view message) const;
  /// Throws an `Error` for the most recently read byte.
  [[noreturn]] void throwUnexpectedByte(std::string_view expected) const;
  [[noreturn]] void throwInvalid(std::string_view message) const;
  [[noreturn]] void throwUnsupported(std::string_view proposal) const;

 private:
  bool isSingleByteLeb() const { return next_ != end_ && *next_ < 0x80; }
  u64 readUnsignedLebSlow(u32 width);
  i64 readSignedLebSlow(u32 width);
  [[noreturn]] void throwUnexpectedEnd() const;

  const u8* file_;
  const u8* next_;
  const u8* end_;
  LimitKind limits_;
};

/// Formats `value` with a `0x` prefix and at least two digits.
std::string formatHex(u64 value);

}  // namespace whittle::wasm
