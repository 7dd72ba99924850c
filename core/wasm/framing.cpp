#include "wasm/framing.h"

#include <string>
#include <utility>

#include "support/error.h"
#include "wasm/byte_reader.h"
#include "wasm/byte_writer.h"

namespace whittle::wasm {
namespace {

constexpr u64 kTruncated = ~u64{0};

/// Consumes a LEB128 size from `bytes`. Returns `kTruncated` at end of input, or a value above 32 bits if overlong.
/// Unlike `ByteReader` it never throws, since a corrupt file may contain millions of empty custom sections.
u64 consumeSize(ByteView& bytes) {
  u64 size = 0;
  for (u32 shift = 0; !bytes.empty(); shift += 7) {
    const u8 byte = bytes[0];
    bytes = bytes.subspan(1);
    if (shift == 28) return size | u64{byte} << shift;
    size |= u64{byte & 0x7fU} << shift;
    if (byte < 0x80) return size;
  }
  return kTruncated;
}

}  // namespace

bool isModule(ByteView file) { return asText(file).starts_with(asText(kModuleHeader)); }

bool isComponent(ByteView file) { return asText(file).starts_with(asText(kComponentHeader)); }

Frame readFrame(ByteView file, u32 offset) {
  ByteView rest = file.subspan(offset + 1);
  const u64 size = consumeSize(rest);
  if (size == kTruncated) throw Error(ErrorCode::Malformed, "the file is truncated in a section header", offset);
  if (size > UINT32_MAX) throw Error(ErrorCode::Malformed, "expected a section size of at most 32 bits", offset + 1);
  if (size > rest.size())
    throw Error(ErrorCode::Malformed,
                "the file is truncated: a section of " + std::to_string(size) + " bytes has only " +
                    std::to_string(count(rest)) + " bytes",
                offset);
  const u32 end = count(file) - count(rest) + static_cast<u32>(size);
  rest = rest.first(size);
  Frame frame{Section{file[offset]}, offset, end, file.first(end).subspan(offset), {}, rest};
  if (frame.id != Section::Custom) return frame;
  if (const u64 nameSize = consumeSize(rest); nameSize <= rest.size()) {
    frame.name = asText(rest.first(nameSize));
    frame.contents = rest.subspan(nameSize);
  }
  return frame;
}

std::vector<Frame> readFrames(ByteView module) {
  std::vector<Frame> frames;
  for (u32 offset = kHeaderSize; offset < module.size(); offset = frames.back().end)
    frames.push_back(readFrame(module, offset));
  return frames;
}

std::vector<ByteView> readFunctionBodies(ByteView module) {
  std::vector<ByteView> bodies;
  for (const Frame& section : readFrames(module)) {
    if (section.id != Section::Code) continue;
    ByteReader in(section.contents);
    bodies.resize(in.readLength());
    for (ByteView& body : bodies) body = in.readSizedSlice().peekRest();
  }
  return bodies;
}

void appendCustomSection(Bytes& module, std::string_view name, ByteView contents) {
  ByteWriter header;
  header.writeByte(std::to_underlying(Section::Custom));
  header.writeLeb(getUlebSize(name.size()) + name.size() + contents.size());
  header.writeName(name);
  for (const ByteView part : {header.getBytes(), contents}) module.insert(module.end(), part.begin(), part.end());
}

}  // namespace whittle::wasm
