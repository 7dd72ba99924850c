// Source locations, independent of the DWARF encoding. Files, subprograms and frames are interned.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "support/integers.h"

namespace whittle::dwarf {

template <typename Item>
class Interner {
 public:
  u32 addItem(Item item) {
    const auto [entry, isNew] = indices_.try_emplace(std::move(item), size());
    if (isNew) items_.push_back(&entry->first);
    return entry->second;
  }
  const Item& operator[](u32 index) const { return *items_[index]; }
  u32 size() const { return count(items_); }

 private:
  std::map<Item, u32> indices_;
  std::vector<const Item*> items_;
};

/// A line or a column of 0 is unknown.
struct Position {
  u32 file = kNone;
  u32 line = 0;
  u32 column = 0;

  auto operator<=>(const Position&) const = default;
};

struct Subprogram {
  std::string name;
  std::string linkageName;
  Position declaration;

  auto operator<=>(const Subprogram&) const = default;
};

/// A stack frame of `subprogram`. Unless `caller` is `kNone`, it is inlined into that frame at the position `call`.
struct Frame {
  u32 subprogram;
  u32 caller = kNone;
  Position call;
  u32 depth = 0;

  auto operator<=>(const Frame&) const = default;
};

struct Location {
  u32 frame = kNone;
  Position position;

  bool operator==(const Location&) const = default;
};

struct Sources {
  /// DWARF consumers recurse on frames. More deeply inlined code is attributed to the deepest frame, without a line.
  static constexpr u32 kMaxInlineDepth = 100;

  /// Adds a frame without a source position for each function in `names`, and returns the frame indices.
  std::vector<u32> addNamedFrames(std::vector<std::string> names) {
    std::vector<u32> added;
    added.reserve(names.size());
    for (std::string& name : names) added.push_back(frames.addItem({subprograms.addItem({std::move(name)})}));
    return added;
  }

  /// Adds a frame for `subprogram` inlined at `call`. Returns its index, or `kNone` beyond `kMaxInlineDepth`.
  u32 addInlinedFrame(u32 subprogram, Location call) {
    const u32 depth = frames[call.frame].depth + 1;
    return depth > kMaxInlineDepth ? kNone : frames.addItem({subprogram, call.frame, call.position, depth});
  }

  /// Returns `frame` and its transitive callers, outermost first.
  std::vector<u32> collectFrameStack(u32 frame) const {
    std::vector<u32> stack;
    for (; frame != kNone; frame = frames[frame].caller) stack.push_back(frame);
    std::ranges::reverse(stack);
    return stack;
  }

  Interner<std::string> files;
  Interner<Subprogram> subprograms;
  Interner<Frame> frames;
};

/// A table row whose `value` applies from `address` up to the address of the next row.
template <typename Value>
struct Row {
  u32 address;
  Value value;
};

/// The source position and innermost frame of each input address, sorted by address.
struct AddressMap {
  std::vector<Row<Position>> positions;
  std::vector<Row<u32>> frames;
};

}  // namespace whittle::dwarf
