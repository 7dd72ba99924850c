// The entry point for the CLI and the binding, which accepts an arbitrary input file.
#pragma once

#include "pipeline/optimize.h"

namespace whittle {

/// Throws an `Error` if `size` exceeds the file size limit. Call it before allocating a buffer for the file.
void checkFileSize(u64 size);

/// Optimizes a core module or a component. For any other `input`, throws an `Error` that names the file type.
Result optimizeFile(ByteView input, const Policy& policy, ProgressListener onProgress = {});

}  // namespace whittle
