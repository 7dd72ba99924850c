// The pass pipelines.
#pragma once

#include "pipeline/pipeline_node.h"

namespace whittle {

extern const Pass kRebuild;

/// The level-independent passes that run between lowering and optimization.
extern const Pipeline kAnnotationPipeline;

/// One optimization round at the policy's level. `converge` repeats it.
extern const Pipeline kOptimizationPipeline;

}  // namespace whittle
