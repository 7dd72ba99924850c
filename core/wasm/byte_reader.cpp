#include "wasm/byte_reader.h"

#include <bit>

namespace whittle::wasm {
namespace {

bool isUtf8(ByteView text) {
  for (std::size_t index = 0; index < text.size();) {
    const u8 lead = text[index++];
    if (lead < 0x80) continue;
    const int continuationCount = std::countl_one(lead) - 1;
    if (continuationCount < 1 || continuationCount > 3 || text.size() - index < static_cast<u32>(continuationCount))
      return false;
    u32 codePoint = lead & (0x3F >> continuationCount);
    for (int i = 0; i < continuationCount; ++i) {
      if ((text[index] & 0xC0) != 0x80) return false;
      codePoint = codePoint << 6 | (text[index++] & 0x3F);
    }
    constexpr u32 kMinCodePoint[] = {0, 0x80, 0x800, 0x10000};
    if (codePoint < kMinCodePoint[continuationCount] || codePoint > 0x10FFFF ||
        (codePoint >= 0xD800 && codePoint < 0xE000))
      return false;
  }
  return true;
}

}  // namespace

std::string formatHex(u64 value) {
  std::string digits;
  for (; value != 0 || digits.size() < 2; value >>= 4) digits.insert(digits.begin(), "0123456789abcdef"[value & 15]);
  return "0x" + digits;
}

u64 ByteReader::readUnsignedLebSlow(u32 width) {
  u64 value = 0;
  for (u32 shift = 0;; shift += 7) {
    const u8 octet = readByte();
    if (shift + 7 > width && octet >> (width - shift) != 0) throwUnexpectedByte("the end of an integer");
    value |= u64{octet & 0x7FU} << shift;
    if (octet < 0x80) return value;
  }
}

i64 ByteReader::readSignedLebSlow(u32 width) {
  u64 value = 0;
  for (u32 shift = 0;; shift += 7) {
    const u8 octet = readByte();
    if (shift + 7 > width) {
      const u32 sign = width - shift - 1;
      if (octet >> sign != 0 && octet >> sign != 0x7F >> sign) throwUnexpectedByte("the end of an integer");
    }
    value |= u64{octet & 0x7FU} << shift;
    if (octet >= 0x80) continue;
    if ((octet & 0x40) != 0 && shift + 7 < 64) value |= ~u64{0} << (shift + 7);
    return static_cast<i64>(value);
  }
}

u64 ByteReader::readLittleEndian(u32 size) {
  const ByteView octets = readBytes(size);
  u64 value = 0;
  for (u32 i = 0; i < size; ++i) value |= u64{octets[i]} << (8 * i);
  return value;
}

ByteView ByteReader::readBytes(u32 size) {
  if (size > getBytesLeft())
    throwMalformed("unexpected end: expected " + std::to_string(size) + " more bytes, found " +
                   std::to_string(getBytesLeft()));
  next_ += size;
  return {next_ - size, size};
}

std::string_view ByteReader::readName() {
  const ByteReader text = readSizedSlice();
  if (!isUtf8(text.peekRest())) text.throwMalformed("expected a name in UTF-8");
  return asText(text.peekRest());
}

u32 ByteReader::readLength() {
  const u32 length = readLeb32();
  if (length > getBytesLeft())
    throwMalformed("unexpected end: expected " + std::to_string(length) + " entries, found " +
                   std::to_string(getBytesLeft()) + " bytes");
  return length;
}

u32 ByteReader::readLength(Limit limit, u32 existingCount) {
  ByteReader lookahead = *this;
  checkLimit(u64{lookahead.readLeb32()} + existingCount, limit);
  return readLength();
}

ByteReader ByteReader::readSlice(u32 size) {
  const ByteView contents = readBytes(size);
  ByteReader inner = *this;
  inner.next_ = contents.data();
  inner.end_ = next_;
  return inner;
}

void ByteReader::checkLimit(u64 amount, Limit limit) const {
  const u32 maximum = limits_ == LimitKind::Engines ? limit.engineMax : limit.inputMax;
  if (amount <= maximum) return;
  throw Error(ErrorCode::Limit,
              "too many " + std::string(limit.description) + ": found " + std::to_string(amount) +
                  ", and the limit is " + std::to_string(maximum),
              getOffset());
}

void ByteReader::expectEnd(std::string_view description) const {
  if (!isAtEnd())
    throwMalformed("expected the end of the " + std::string(description) + ", found " + std::to_string(getBytesLeft()) +
                   " more bytes");
}

void ByteReader::throwMalformed(std::string_view message) const {
  throw Error(ErrorCode::Malformed, std::string(message), getOffset());
}

void ByteReader::throwUnexpectedByte(std::string_view expected) const {
  throw Error(ErrorCode::Malformed, "expected " + std::string(expected) + ", found " + formatHex(next_[-1]),
              getOffset() - 1);
}

void ByteReader::throwInvalid(std::string_view message) const {
  throw Error(ErrorCode::Invalid, std::string(message), getOffset());
}

void ByteReader::throwUnsupported(std::string_view proposal) const {
  throw Error(ErrorCode::Unsupported,
              "the module uses the " + std::string(proposal) + " proposal, which Whittle does not support",
              getOffset() - 1);
}

void ByteReader::throwUnexpectedEnd() const { throwMalformed("unexpected end: expected another byte"); }

}  // namespace whittle::wasm
