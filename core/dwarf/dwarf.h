// Remaps the files, lines, functions and inlined calls in the input's DWARF to the output's code addresses.
#pragma once

#include "wasm/origins.h"
#include "wasm/writer.h"

namespace whittle::dwarf {

/// Appends DWARF 4 sections to `output`, mapping addresses by `instructions`. Returns warnings about skipped parts of
/// the DWARF in `input`. Throws an `Error`, and appends nothing, if that DWARF is unusable or does not match the code.
std::vector<std::string> remapDebugInfo(ByteView input, const wasm::Origins& origins,
                                        std::span<const wasm::OffsetPair> instructions, Bytes& output);

}  // namespace whittle::dwarf
