#include "dwarf/input.h"

#include <algorithm>

namespace whittle::dwarf {
namespace {

constexpr u64 kStepsPerByte = 64;
constexpr u64 kBaseSteps = 1 << 16;

Value skipBytes(ByteReader& in, u64 size) {
  if (size > in.getBytesLeft()) throwMalformed("block size " + std::to_string(size) + " exceeds its unit");
  in.readBytes(static_cast<u32>(size));
  return {};
}

}  // namespace

void throwMalformed(std::string_view message) { throw Error(ErrorCode::Malformed, std::string(message)); }

ByteReader createReader(ByteView section, u64 offset) {
  if (offset > section.size()) throwMalformed("offset " + std::to_string(offset) + " is out of section bounds");
  ByteReader in(section);
  in.readBytes(static_cast<u32>(offset));
  return in;
}

ByteReader readUnit(ByteReader& section) {
  const u64 length = section.readLittleEndian(4);
  if (length == kNone) throwMalformed("64-bit DWARF is unsupported");
  if (length > section.getBytesLeft()) throwMalformed("unit length " + std::to_string(length) + " exceeds its section");
  return section.readSlice(static_cast<u32>(length));
}

void Encoding::checkSupport() const {
  if (version < 2 || version > 5) throwMalformed("unsupported DWARF version " + std::to_string(version));
  if (addressSize != 4 && addressSize != 8) throwMalformed("unsupported address size " + std::to_string(addressSize));
}

Input::Input(const Layout& layout)
    : layout(layout),
      remainingSteps_(kBaseSteps + kStepsPerByte * (info.size() + abbreviations.size() + lines.size() + strings.size() +
                                                    lineStrings.size() + ranges.size() + rangeLists.size())) {}

void Input::consumeBudget(u64 steps) {
  if (steps > remainingSteps_) throw Error(ErrorCode::Limit, "decoding exceeds the work budget for the DWARF size");
  remainingSteps_ -= steps;
}

std::string_view Input::readString(ByteReader& in) {
  const std::string_view text = getString({Value::Kind::String, 0, in.peekRest()});
  in.readBytes(count(text) + 1);
  return text;
}

std::string_view Input::getString(const Value& value) {
  if (value.kind != Value::Kind::String) return {};
  const auto end = std::ranges::find(value.text, 0);
  if (end == value.text.end()) throwMalformed("unterminated string");
  const auto size = static_cast<size_t>(end - value.text.begin());
  consumeBudget(size);
  return asText(value.text.first(size));
}

Value Input::readValue(ByteReader& in, Form form, const Encoding& encoding) {
  using enum Form;
  using Kind = Value::Kind;
  const auto getFormDelta = [&](Form first) { return std::to_underlying(form) - std::to_underlying(first); };
  consumeBudget(1);
  if (form == Indirect) form = Form{in.readLeb32()};
  switch (form) {
    case Addr: return {Kind::Address, in.readLittleEndian(encoding.addressSize)};
    case Addrx:
    case GnuAddrIndex: return {Kind::AddressIndex, in.readLeb32()};
    case Addrx1:
    case Addrx2:
    case Addrx3:
    case Addrx4: return {Kind::AddressIndex, in.readLittleEndian(1 + getFormDelta(Addrx1))};
    case Data1:
    case Flag: return {Kind::Number, in.readByte()};
    case Data2: return {Kind::Number, in.readLittleEndian(2)};
    case Data4:
    case SecOffset: return {Kind::Number, in.readLittleEndian(4)};
    case Data8: return {Kind::Number, in.readLittleEndian(8)};
    case Udata:
    case Loclistx: return {Kind::Number, in.readLeb64()};
    case Sdata: return {Kind::Number, static_cast<u64>(in.readSignedLeb(64))};
    case String: {
      const ByteView text = in.peekRest();
      readString(in);
      return {Kind::String, 0, text};
    }
    case Strp: return {Kind::String, 0, createReader(strings, in.readLittleEndian(4)).peekRest()};
    case LineStrp: return {Kind::String, 0, createReader(lineStrings, in.readLittleEndian(4)).peekRest()};
    case Strx:
    case GnuStrIndex: return {Kind::StringIndex, in.readLeb32()};
    case Strx1:
    case Strx2:
    case Strx3:
    case Strx4: return {Kind::StringIndex, in.readLittleEndian(1 + getFormDelta(Strx1))};
    case Ref1:
    case Ref2:
    case Ref4:
    case Ref8: return {Kind::Reference, encoding.unitOffset + in.readLittleEndian(1U << getFormDelta(Ref1))};
    case RefUdata: return {Kind::Reference, encoding.unitOffset + in.readLeb64()};
    case RefAddr: return {Kind::Reference, in.readLittleEndian(encoding.version == 2 ? encoding.addressSize : 4)};
    case Rnglistx: return {Kind::RangeListIndex, in.readLeb32()};
    case Block1: return skipBytes(in, in.readByte());
    case Block2: return skipBytes(in, in.readLittleEndian(2));
    case Block4: return skipBytes(in, in.readLittleEndian(4));
    case Block:
    case Exprloc: return skipBytes(in, in.readLeb64());
    case FlagPresent: return {};
    case RefSup4:
    case StrpSup: return skipBytes(in, 4);
    case RefSig8:
    case RefSup8: return skipBytes(in, 8);
    case Data16: return skipBytes(in, 16);
    default: throwMalformed("unknown attribute form " + wasm::formatHex(std::to_underlying(form)));
  }
}

}  // namespace whittle::dwarf
