// The framing that modules and components share: a header, then sections, each an id, a size and a payload.
#pragma once

#include <array>
#include <string_view>
#include <vector>

#include "support/integers.h"
#include "wasm/binary_format.h"

namespace whittle::wasm {

inline constexpr u32 kHeaderSize = 8;
inline constexpr std::array<u8, kHeaderSize> kModuleHeader = {0, 'a', 's', 'm', 1, 0, 0, 0};
inline constexpr std::array<u8, kHeaderSize> kComponentHeader = {0, 'a', 's', 'm', 0x0d, 0, 1, 0};
/// The prefix of both headers, which precedes the version.
inline constexpr ByteView kMagic = ByteView(kModuleHeader).first(4);

bool isModule(ByteView file);
bool isComponent(ByteView file);

/// An undecoded section.
struct Frame {
  u32 getContentsStart() const { return end - count(contents); }

  Section id;     ///< In a component, all ids except `Custom` have different meanings.
  u32 start = 0;  ///< The offset of the id.
  u32 end = 0;
  ByteView bytes;         ///< From `start` to `end`.
  std::string_view name;  ///< Custom section name; not validated, and empty if it overruns the section.
  ByteView contents;      ///< The bytes after the size and any name.
};

/// Reads the section at `offset`, which must be within `file`. Throws an `Error` if the section is truncated.
Frame readFrame(ByteView file, u32 offset);

// The following functions require a valid `module`.
std::vector<Frame> readFrames(ByteView module);
std::vector<ByteView> readFunctionBodies(ByteView module);

void appendCustomSection(Bytes& module, std::string_view name, ByteView contents);

}  // namespace whittle::wasm
