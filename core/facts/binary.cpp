#include <algorithm>

#include "facts/codec.h"
#include "wasm/byte_reader.h"
#include "wasm/byte_writer.h"

namespace whittle::facts {
namespace {

class Decoder final : public Codec {
 public:
  explicit Decoder(ByteView payload) : in(payload) {}

  void visitNumber(Name /*name*/, Number kind, u64& value) override {
    switch (kind) {
      case Number::Byte: value = in.readByte(); break;
      case Number::U32: value = in.readLeb32(); break;
      case Number::U64: value = in.readLeb64(); break;
      case Number::S64: value = static_cast<u64>(in.readSignedLeb(64)); break;
    }
  }
  void visitFlag(Name /*name*/, bool& value) override {
    const u8 byte = in.readByte();
    if (byte > 1) in.throwUnexpectedByte("0 or 1");
    value = byte == 1;
  }
  void visitString(Name /*name*/, std::string& value) override { value = in.readName(); }
  void visitEnum(Name /*name*/, Names names, u8& value, u32* index) override {
    value = in.readByte();
    if (value >= std::ranges::count(names, ' ')) in.throwUnexpectedByte("the number of an alternative");
    if (value == 0 && index != nullptr) *index = in.readLeb32();
  }
  u32 beginList(Name /*name*/, u32 /*size*/) override { return in.readLength(); }

  wasm::ByteReader in;
};

class Encoder final : public Codec {
 public:
  void visitNumber(Name /*name*/, Number kind, u64& value) override {
    if (kind == Number::Byte) return out.writeByte(static_cast<u8>(value));
    kind == Number::S64 ? out.writeSignedLeb(static_cast<i64>(value)) : out.writeLeb(value);
  }
  void visitFlag(Name /*name*/, bool& value) override { out.writeByte(value ? 1 : 0); }
  void visitString(Name /*name*/, std::string& value) override { out.writeName(value); }
  void visitEnum(Name /*name*/, Names /*names*/, u8& value, u32* index) override {
    out.writeByte(value);
    if (value == 0 && index != nullptr) out.writeLeb(*index);
  }
  u32 beginList(Name /*name*/, u32 size) override {
    out.writeLeb(size);
    return size;
  }

  wasm::ByteWriter out;
};

}  // namespace

Section decodeSection(ByteView payload) {
  Decoder decoder(payload);
  if (const u32 version = decoder.in.readLeb32(); version != kVersion)
    throw Error(ErrorCode::Unsupported, "it has version " + std::to_string(version) + ", and Whittle reads version 1",
                0);
  Section section;
  visitSection(decoder, section);
  decoder.in.expectEnd("section");
  return section;
}

Bytes encodeSection(Section section) {
  Encoder encoder;
  encoder.out.writeLeb(kVersion);
  visitSection(encoder, section);
  return std::move(encoder.out).takeBytes();
}

}  // namespace whittle::facts
