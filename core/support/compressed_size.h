// Fast estimation of compressed size.
#pragma once

#include "support/integers.h"

namespace whittle {

/// Estimates the size of `bytes` after large-window LZ compression, for comparing two versions of a file. The result is
/// host-independent. Only 1/`stride` of the input is sampled, so a larger `stride` is faster and less accurate.
u32 estimateCompressedSize(ByteView bytes, u32 stride = 1);

}  // namespace whittle
