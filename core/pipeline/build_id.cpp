#include "pipeline/build_id.h"

#include <algorithm>
#include <cstring>

#include "support/hash.h"
#include "wasm/byte_reader.h"
#include "wasm/framing.h"

namespace whittle {
namespace {

/// Each input word is mixed through all four lanes in sequence, so that it affects every bit of the digest.
using Digest = std::array<u64, 4>;

void updateDigest(Digest& digest, u64 word) {
  for (u64& lane : digest) word = lane = mixHash(std::rotl(lane, 23), word);
}

Digest computeDigest(ByteView bytes) {
  Digest digest{1, 2, 3, bytes.size()};
  for (size_t offset = 0; offset < bytes.size(); offset += sizeof(u64)) {
    u64 word = 0;
    std::memcpy(&word, &bytes[offset], std::min(sizeof word, bytes.size() - offset));
    updateDigest(digest, word);
  }
  return digest;
}

std::vector<std::span<u8>> findBuildIds(std::span<u8> module) {
  std::vector<std::span<u8>> ids;
  for (const wasm::Frame& section : wasm::readFrames(module))
    if (section.name == kBuildIdSection)
      ids.push_back(module.first(section.end).last(wasm::ByteReader(section.contents).readSizedSlice().getBytesLeft()));
  return ids;
}

std::vector<ByteView> collectStandardSections(ByteView module) {
  std::vector<ByteView> sections;
  for (const wasm::Frame& section : wasm::readFrames(module))
    if (section.id != wasm::Section::Custom) sections.push_back(section.bytes);
  return sections;
}

void deriveBuildIds(const std::vector<std::span<u8>>& ids, ByteView module) {
  for (const std::span<u8> id : ids) std::ranges::fill(id, 0);
  Digest digest = computeDigest(module);
  for (const std::span<u8> id : ids) {
    for (u8& byte : id) {
      updateDigest(digest, digest.back());
      byte = static_cast<u8>(digest.back() >> 32);
    }
  }
}

}  // namespace

bool isValidBuildId(ByteView payload) {
  try {
    wasm::ByteReader reader(payload);
    reader.readSizedSlice();
    return reader.isAtEnd();
  } catch (const Error&) {
    return false;
  }
}

void updateBuildId(ByteView input, std::span<u8> output) {
  const std::vector<std::span<u8>> ids = findBuildIds(output);
  if (!ids.empty() &&
      !std::ranges::equal(collectStandardSections(input), collectStandardSections(output), std::ranges::equal))
    deriveBuildIds(ids, output);
}

void ensureBuildId(Bytes& output) {
  if (!findBuildIds(output).empty()) return;
  // Crash reporters expect a UUID.
  constexpr u8 kUuidBytes = 16;
  wasm::appendCustomSection(output, kBuildIdSection, std::array<u8, 1 + kUuidBytes>{kUuidBytes});
  deriveBuildIds(findBuildIds(output), output);
}

}  // namespace whittle
