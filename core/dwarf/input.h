// The input's DWARF sections, and the decoding of attribute forms.
#pragma once

#include <optional>

#include "dwarf/constants.h"
#include "dwarf/layout.h"
#include "wasm/byte_reader.h"

namespace whittle::dwarf {

using wasm::ByteReader;

[[noreturn]] void throwMalformed(std::string_view message);

/// Calls `read`, and returns the `Error` that it throws for malformed DWARF, if any. A work budget error propagates.
std::optional<Error> catchDwarfError(const auto& read) {
  try {
    read();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.code == ErrorCode::Limit) throw;
    return error;
  }
}

/// Returns whether `address` is a tombstone, which a linker assigns to discarded code: 0, or 0xfffffffe and above.
inline bool isTombstone(u64 address) { return address == 0 || address >= kNone - 1; }

/// Returns a reader of `section` positioned at `offset`.
ByteReader createReader(ByteView section, u64 offset);
/// Advances `section` past one length-prefixed unit, and returns a reader of its contents with section offsets.
ByteReader readUnit(ByteReader& section);

struct Encoding {
  u32 version = 0;
  u32 addressSize = 0;
  u32 unitOffset = 0;

  /// Throws an `Error` if `version` or `addressSize` is unsupported.
  void checkSupport() const;
};

/// An unresolved attribute value. Resolving an index requires the unit's base attributes.
struct Value {
  enum class Kind : u8 { Absent, Number, Address, AddressIndex, String, StringIndex, Reference, RangeListIndex };

  explicit operator bool() const { return kind != Kind::Absent; }

  Kind kind = Kind::Absent;
  u64 number = 0;
  ByteView text;  ///< Extends from the start of the string to the end of its section.
};

class Input {
 public:
  explicit Input(const Layout& layout);

  /// Reads a value of `form`. Skips forms that are irrelevant to lines and frames, and returns `Absent` for them.
  Value readValue(ByteReader& in, Form form, const Encoding& encoding);
  std::string_view readString(ByteReader& in);
  /// Returns the string of `value`, or an empty string if its kind is not `String`.
  std::string_view getString(const Value& value);

  /// Deducts `steps` from a budget linear in the section sizes, since any number of entries may share a list or string.
  void consumeBudget(u64 steps);

  const Layout& layout;
  const ByteView info = layout.findSection(".debug_info");
  const ByteView abbreviations = layout.findSection(".debug_abbrev");
  const ByteView lines = layout.findSection(".debug_line");
  const ByteView strings = layout.findSection(".debug_str");
  const ByteView lineStrings = layout.findSection(".debug_line_str");
  const ByteView stringOffsets = layout.findSection(".debug_str_offsets");
  const ByteView addresses = layout.findSection(".debug_addr");
  const ByteView ranges = layout.findSection(".debug_ranges");
  const ByteView rangeLists = layout.findSection(".debug_rnglists");
  /// Address ranges and line sequences that were skipped because they are invalid.
  u32 invalidRangeCount = 0;
  u32 invalidSequenceCount = 0;

 private:
  u64 remainingSteps_;
};

}  // namespace whittle::dwarf
