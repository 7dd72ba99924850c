// Reports the contents of a file and the operations that lowering would replace, without modifying the file.
#pragma once

#include <string>

#include "support/integers.h"

namespace whittle {

/// Returns `Inspection` (npm/src/inspection.ts) as JSON for a module or component. Throws an `Error` to reject `file`.
std::string inspectFile(ByteView file);

}  // namespace whittle
