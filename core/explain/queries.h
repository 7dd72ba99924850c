// Queries about one function, or about the pass registry. Each returns JSON, whose type is in npm/src/explain.ts.
// Only the requested function body is decoded, which keeps queries fast on large modules.
#pragma once

#include <string>

#include "support/integers.h"

namespace whittle {

/// Returns the listing of `function`. Throws an `Error` if `module` or the index is invalid.
std::string disassembleFunction(ByteView module, u32 function);

/// Returns the def-use chains of the local access at `offset` in `function`. Throws an `Error` for invalid arguments.
std::string queryDataFlow(ByteView module, u32 function, u32 offset);

/// Returns the id and description of every pass and of its rules.
std::string listPasses();

}  // namespace whittle
