#include "wasm/opcode.h"

namespace whittle::wasm {
namespace {

constexpr ValType::Kind parseTypeLetter(char letter) {
  const size_t index = std::string_view("ilfdv").find(letter);
  return index == std::string_view::npos ? ValType::Void : static_cast<ValType::Kind>(ValType::I32 + index);
}

consteval Spaces getReferencedSpaces(Immediate immediate) {
  if (immediate == Immediate::TryTable) return {Space::Type, Space::Tag};
  if (immediate == Immediate::BlockType || immediate == Immediate::BranchCast || immediate == Immediate::ValueType)
    return Space::Type;
  const auto [index, second] = getIndexSpaces(immediate);
  return (index ? *index : Spaces()) | (second ? *second : Spaces());
}

consteval OpInfo makeOpInfo(std::string_view name, u8 prefix, u16 code, Immediate immediate, std::string_view type,
                            u8 width, Effects effects, Features feature) {
  OpInfo info{name, prefix,        code,  immediate, false,   0,
              {},   ValType::Void, width, effects,   feature, getReferencedSpaces(immediate)};
  if (type == "*") return info;
  info.hasFixedType = !type.contains('?');
  info.operandCount = static_cast<u8>(type.find(':'));
  for (u32 i = 0; i < info.operandCount && i < info.operands.size(); ++i) info.operands[i] = parseTypeLetter(type[i]);
  info.result = parseTypeLetter(type.back());
  return info;
}

using enum Effect;
using enum Feature;

constexpr Effects operator|(Effect left, Effect right) { return {left, right}; }
constexpr Features operator|(Feature left, Feature right) { return {left, right}; }

// Abbreviations for opcodes.def, capitalized to match the enumerators used there.
// NOLINTBEGIN(readability-identifier-naming)
constexpr Effects Pure;
constexpr Effects Loads = ReadsMemory | Traps;
constexpr Effects Stores = WritesMemory | Traps;
constexpr Effects Calls = kCallEffects;
constexpr Features Mvp;
// NOLINTEND(readability-identifier-naming)

}  // namespace

constexpr OpInfo kOpInfo[] = {
#define WHITTLE_OP(id, name, prefix, code, immediate, type, width, effects, feature) \
  makeOpInfo(name, prefix, code, Immediate::immediate, type, width, effects, feature),
#include "wasm/opcodes.def"
#undef WHITTLE_OP
};
static_assert(std::size(kOpInfo) == kOpCount);

namespace {

constexpr u32 kFirstPrefix = 0xFB;
constexpr u32 kCodeLimit = 0x120;

constexpr u32 getPageIndex(u8 prefix) { return prefix == 0 ? 0 : prefix - kFirstPrefix + 1; }

constexpr auto kOpByCode = [] {
  std::array<std::array<u16, kCodeLimit>, 5> pages{};
  for (auto& page : pages) page.fill(kNoCode);
  for (u16 op = 0; op < kOpCount; ++op) {
    const OpInfo& info = kOpInfo[op];
    if (info.code == kNoCode) continue;
    pages[getPageIndex(info.prefix)][info.code] = op;
    if (Op{op} == Op::RefTest || Op{op} == Op::RefCast) pages[getPageIndex(info.prefix)][info.code + 1] = op;
  }
  return pages;
}();

}  // namespace

constexpr std::array<u16, 256> kOpByByte = [] {
  std::array<u16, 256> ops{};
  for (u32 byte = 0; byte < ops.size(); ++byte) ops[byte] = kOpByCode[0][byte];
  return ops;
}();

std::optional<Op> decodeOp(u8 prefix, u32 code) {
  const u16 op = code < kCodeLimit ? kOpByCode[getPageIndex(prefix)][code] : kNoCode;
  return op == kNoCode ? std::nullopt : std::optional(Op{op});
}

}  // namespace whittle::wasm
