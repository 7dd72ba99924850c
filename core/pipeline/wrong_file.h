// Detects common input files that are not fully linked modules, so that the error message can suggest a fix.
#pragma once

#include "support/integers.h"

namespace whittle {

/// Throws an `Error` unless `file` starts with the WebAssembly magic bytes.
void rejectNonWasmFile(ByteView file);

/// Throws an `Error` if `module` is truncated, or is an input for wasm-bindgen or for a component linker.
void rejectIntermediateModule(ByteView module);

}  // namespace whittle
