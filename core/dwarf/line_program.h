// Reads `.debug_line`.
#pragma once

#include "dwarf/input.h"
#include "dwarf/sources.h"

namespace whittle::dwarf {

/// Line table rows in address order. The last row only marks the end address.
using Sequence = std::vector<Row<Position>>;

/// Appends the sequences of the line program at `offset` to `sequences`, except those of code that the linker
/// discarded. Returns the index in `sources.files` of each file of the program.
std::vector<u32> readLineProgram(Input& input, u64 offset, Encoding unit, std::string_view compilationDirectory,
                                 Sources& sources, std::vector<Sequence>& sequences);

/// Concatenates `sequences` in address order, discarding every sequence that overlaps another.
std::vector<Row<Position>> mergeSequences(std::vector<Sequence> sequences);

}  // namespace whittle::dwarf
