#include "wasm/proposals.h"

namespace whittle::wasm {
namespace {

constexpr std::string_view kStackSwitching = "stack switching";
constexpr std::string_view kHalfPrecision = "half precision";

struct OpcodeRange {
  u8 prefix;
  u16 first;
  u16 last;
  std::string_view proposal;
};

constexpr OpcodeRange kOpcodeRanges[] = {
    {0, 0xE0, 0xE6, kStackSwitching},     {0xFB, 0x1F, 0x1F, kSharedEverything}, {0xFB, 0x20, 0x26, kCustomDescriptors},
    {0xFB, 0x80, 0xB8, kStrings},         {0xFC, 0x12, 0x12, "memory control"},  {0xFC, 0x30, 0x31, kHalfPrecision},
    {0xFD, 0x120, 0x14F, kHalfPrecision}, {0xFE, 0x04, 0x04, kSharedEverything}, {0xFE, 0x4F, 0x72, kSharedEverything},
};

}  // namespace

std::string_view findOpcodeProposal(u8 prefix, u32 code) {
  for (const OpcodeRange& range : kOpcodeRanges)
    if (range.prefix == prefix && range.first <= code && code <= range.last) return range.proposal;
  return {};
}

std::string_view findTypeCodeProposal(u8 code) {
  if (code == 0x5D || code == 0x68 || code == 0x75) return kStackSwitching;
  if (code == 0x65) return kSharedEverything;
  if (code == 0x4C || code == 0x4D || code == 0x62) return kCustomDescriptors;
  if (code == 0x61 || code == 0x66 || code == 0x67) return kStrings;
  return {};
}

}  // namespace whittle::wasm
