#include "wasm/byte_writer.h"

#include <algorithm>

namespace whittle::wasm {

void ByteWriter::growBuffer(std::size_t extraBytes) {
  buffer_.resize(std::max(size_ + extraBytes, buffer_.size() * 3 / 2) + 64);
}

void ByteWriter::writeLittleEndian(u64 value, u32 size) {
  for (u32 i = 0; i < size; ++i) writeByte(static_cast<u8>(value >> (8 * i)));
}

void ByteWriter::writeBytes(ByteView contents) {
  if (buffer_.size() - size_ < contents.size()) growBuffer(contents.size());
  std::ranges::copy(contents, buffer_.begin() + size_);
  size_ += count(contents);
}

void ByteWriter::writeSizedBytes(ByteView contents) {
  writeLeb(contents.size());
  writeBytes(contents);
}

void ByteWriter::writeName(std::string_view text) { writeSizedBytes(asBytes(text)); }

void VectorWriter::writeTo(ByteWriter& out) const {
  out.writeLeb(entryCount_);
  out.writeBytes(entries_.getBytes());
}

void VectorWriter::writeSection(ByteWriter& out, u8 id) const {
  if (entryCount_ == 0) return;
  out.writeByte(id);
  out.writeLeb(getUlebSize(entryCount_) + size());
  writeTo(out);
}

}  // namespace whittle::wasm
