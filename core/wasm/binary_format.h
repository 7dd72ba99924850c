// Binary format constants shared by the reader and the writer. Opcodes are in opcodes.def.
#pragma once

#include <array>
#include <string_view>

#include "support/integers.h"

namespace whittle::wasm {

enum class Section : u8 {
  Custom,
  Type,
  Import,
  Function,
  Table,
  Memory,
  Global,
  Export,
  Start,
  Element,
  Code,
  Data,
  DataCount,
  Tag,
  Strings,  ///< From an unsupported proposal.
};

inline constexpr std::array kSectionOrder{Section::Type,   Section::Import,  Section::Function,  Section::Table,
                                          Section::Memory, Section::Tag,     Section::Global,    Section::Export,
                                          Section::Start,  Section::Element, Section::DataCount, Section::Code,
                                          Section::Data};

inline constexpr std::string_view kNameSection = "name";
inline constexpr std::string_view kBranchHintSection = "metadata.code.branch_hint";

/// The first byte of an encoded type. `AbstractHeap` defines the codes of abstract heap types.
enum TypeCode : u8 {
  kEmptyBlockCode = 0x40,
  kRecCode = 0x4E,
  kSubFinalCode = 0x4F,
  kSubCode = 0x50,
  kArrayCode = 0x5E,
  kStructCode = 0x5F,
  kFuncCode = 0x60,
  kRefNullCode = 0x63,
  kRefCode = 0x64,
  kI16Code = 0x77,
  kI8Code = 0x78,
  kV128Code = 0x7B,
  kF64Code = 0x7C,
  kF32Code = 0x7D,
  kI64Code = 0x7E,
  kI32Code = 0x7F,
};

enum LimitsFlag : u8 { kHasMaximum = 1, kIsShared = 2, kIs64 = 4, kHasPageSize = 8 };
/// With `kNotActive`, `kExplicitIndex` means a declared segment.
enum SegmentFlag : u8 { kNotActive = 1, kExplicitIndex = 2, kHasExpressions = 4 };
enum CatchFlag : u8 { kCatchReference = 1, kCatchAll = 2 };
enum CastFlag : u8 { kSourceNullable = 1, kTargetNullable = 2 };

/// Flags in the alignment field of a memarg. The first two belong to unsupported proposals.
enum AccessFlag : u8 { kHasOrdering = 0x10, kAccessesArray = 0x20, kExplicitMemory = 0x40 };
/// Replaces the kind of an import with an empty name, and introduces a list of imports from the same module.
enum ImportGroup : u8 { kGroupOfOneType = 0x7E, kGroupOfManyTypes = 0x7F };

/// Prefix of a table with an initializer, followed by a zero byte.
inline constexpr u8 kTableWithInitializer = 0x40;

}  // namespace whittle::wasm
