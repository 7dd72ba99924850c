// Optimizes each core module of a component separately. Other sections are copied, except signatures and build ids.
#pragma once

#include "pipeline/optimize.h"

namespace whittle {

using ModuleOptimizer = Result (*)(ByteView module, const Policy&, ProgressListener);

/// Validates only the framing of the component's sections. The report is the sum of the module reports.
Result optimizeComponent(ByteView input, const Policy& policy, ProgressListener onProgress,
                         ModuleOptimizer optimizeModule);

/// Calls `visit` on each core module, including nested ones. Rebases the offset of an `Error` that `visit` throws.
void forEachCoreModule(ByteView component, FunctionRef<void(ByteView)> visit);

}  // namespace whittle
