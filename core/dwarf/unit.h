// Decodes one unit of `.debug_info`: its entries, and the strings, addresses and ranges that they reference.
#pragma once

#include <map>
#include <optional>

#include "dwarf/input.h"

namespace whittle::dwarf {

/// A debugging information entry (DIE), with only the attributes that lines and frames need.
struct Entry {
  u32 offset = 0;
  Tag tag{};
  bool hasChildren = false;
  Value name, linkageName, origin, file, line, column, low, high, ranges, lineProgram, directory, dwoName;
  Value stringOffsetsBase, addressBase, rangeListsBase;
};

struct Abbreviation {
  struct Field {
    Attribute attribute;
    Form form;
    i64 constant;
  };

  Tag tag{};
  bool hasChildren = false;
  std::vector<Field> fields;
};

using Abbreviations = std::map<u64, Abbreviation>;

class Unit {
 public:
  /// Advances `section` past the unit. `tables` caches abbreviation tables by offset, since units may share them.
  Unit(Input& input, ByteReader& section, std::map<u64, Abbreviations>& tables);

  bool isAtEnd() const { return in_.isAtEnd(); }
  /// Reads the next entry after the root. Returns `nullopt` at the end of a sibling list.
  std::optional<Entry> readEntry();

  std::string_view getString(const Value& value);
  /// Returns the ranges of `entry`, except discarded and invalid ones. Counts the latter in `Input::invalidRangeCount`.
  std::vector<Range> collectRanges(const Entry& entry);

  Encoding encoding;
  Entry root;

 private:
  u64 resolveAddress(const Value& value) const;
  void addRange(std::vector<Range>& ranges, u64 start, u64 end);
  void readRanges(std::vector<Range>& ranges, ByteReader in);
  void readRangeList(std::vector<Range>& ranges, ByteReader in);

  Input& input_;
  ByteReader in_;
  const Abbreviations* abbreviations_ = nullptr;
};

}  // namespace whittle::dwarf
