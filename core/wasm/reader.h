// Decodes and validates binary modules.
#pragma once

#include "wasm/limits.h"
#include "wasm/module.h"

namespace whittle::wasm {

/// Decodes and validates a core module, or throws an `Error`. The result points into `bytes`.
Module readModule(ByteView bytes);

/// Reads a module like `readModule`, but decodes and validates only the body of `function`.
Module readOneFunction(ByteView bytes, u32 function);

/// Validates `bytes` without storing code or data. Only the declarations and features of the result are meaningful.
Module validateModule(ByteView bytes, LimitKind limits = LimitKind::Input);

}  // namespace whittle::wasm
