// Encodes a module in the binary format.
#pragma once

#include "wasm/module.h"

namespace whittle::wasm {

/// An instruction's offset in the output file, and its origin.
struct OffsetPair {
  u32 output;
  u32 origin;
};

/// Encodes `module` with the shortest encodings, and declares undeclared `ref.func` targets. Names and branch hints are
/// regenerated; other custom sections are copied. A non-null `offsets` receives all body instructions in output order.
Bytes writeModule(const Module& module, std::vector<OffsetPair>* offsets = nullptr);

}  // namespace whittle::wasm
