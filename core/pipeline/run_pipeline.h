// One pipeline run: reads a module, runs the passes and writes the result, without the size guard.
#pragma once

#include "pipeline/optimize.h"
#include "pipeline/pipeline.h"

namespace whittle {

/// Throws an `Error` if `input` is rejected, or `OutputLimitExceeded`. Only tests override `pipeline`.
Result runPipeline(ByteView input, const Policy& policy, Progress& jobProgress,
                   const Pipeline& pipeline = kOptimizationPipeline);

}  // namespace whittle
