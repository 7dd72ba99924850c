// A growable buffer that writes the binary format's primitives in their shortest encodings.
#pragma once

#include <string_view>
#include <utility>

#include "support/integers.h"

namespace whittle::wasm {

class ByteWriter {
 public:
  u32 size() const { return size_; }
  ByteView getBytes() const { return {buffer_.data(), size_}; }
  void clear() { size_ = 0; }
  Bytes takeBytes() && {
    buffer_.resize(size_);
    return std::move(buffer_);
  }

  void writeByte(u8 value) {
    if (size_ == buffer_.size()) [[unlikely]]
      growBuffer(1);
    buffer_[size_++] = value;
  }
  void writeLeb(u64 value) {
    for (; value >= 0x80; value >>= 7) writeByte(static_cast<u8>(value | 0x80));
    writeByte(static_cast<u8>(value));
  }
  void writeSignedLeb(i64 value) {
    for (; value >= 0x40 || value < -0x40; value >>= 7) writeByte(static_cast<u8>(value | 0x80));
    writeByte(static_cast<u8>(value & 0x7F));
  }
  void writeLittleEndian(u64 value, u32 size);
  void writeBytes(ByteView contents);
  void writeSizedBytes(ByteView contents);
  void writeName(std::string_view text);

 private:
  void growBuffer(std::size_t extraBytes);

  Bytes buffer_;
  u32 size_ = 0;
};

/// A vector whose length is known only once its entries have been written.
class VectorWriter {
 public:
  ByteWriter& addEntry() {
    ++entryCount_;
    return entries_;
  }
  /// Adds an entry that starts with `key`, and returns the writer for its value.
  ByteWriter& addMapEntry(u32 key) {
    addEntry().writeLeb(key);
    return entries_;
  }
  u32 getEntryCount() const { return entryCount_; }
  /// Returns the size of the entries in bytes.
  u32 size() const { return entries_.size(); }

  void writeTo(ByteWriter& out) const;
  /// Writes the vector as a section or subsection with the given `id`. Writes nothing if the vector is empty.
  void writeSection(ByteWriter& out, u8 id) const;

 private:
  ByteWriter entries_;
  u32 entryCount_ = 0;
};

}  // namespace whittle::wasm
