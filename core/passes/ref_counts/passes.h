// The optimizations that the `refCounts` policy enables. optimize.cpp is their driver.
#pragma once

#include "passes/function/passes.h"
#include "passes/program/program.h"
#include "passes/ref_counts/events.h"

namespace whittle::passes {

/// Cancels retains against releases, and calls `releaseShared` where a release cannot be the last.
extern const FunctionPass kRefCounts;
/// Disable and re-enable inlining of the `refCounts` functions, so that `kRefCounts` can match their calls.
extern const ProgramPass kDeferRefCountInlining;
extern const ProgramPass kAllowRefCountInlining;

// Each function below invalidates `events` if it returns true.
bool cancelPairs(ir::FunctionEditor& editor, const RefCountFunctions& runtime, const RefCountEvents& events);
bool shareReleases(ir::FunctionEditor& editor, const RefCountFunctions& runtime, const RefCountEvents& events);
/// Records a remark with the reason why each retain is kept.
void explainRetains(ir::FunctionEditor& editor, const RefCountFunctions& runtime, const RefCountEvents& events);

}  // namespace whittle::passes
