// The passes that convert between forms and keep the analyses of a `Program` current. No policy can disable them.
#pragma once

#include "passes/pass.h"

namespace whittle::passes {

/// Converts the function's stack code to SSA form, and preserves the stack code in the module.
extern const FunctionPass kLift;
extern const FunctionPass kDiscardStackCode;
/// Removes unreachable blocks, compacts value ids, recomputes the function's summary, and marks it clean.
extern const FunctionPass kCompactAndSummarize;
/// A dirty function has new code or constants that `simplify` has not processed.
extern const FunctionPass kMarkDirty;
extern const FunctionPass kMarkClean;
/// Removes unreachable blocks, and lets a trace show the code that `kGenerateCode` will write.
extern const FunctionPass kPrepareCodegen;
/// Follows `kPrepareCodegen`, and replaces the function's stack code. Only its summary remains in the `Program`.
extern const FunctionPass kGenerateCode;

/// Drops unreachable functions, and rebuilds the call graph.
extern const ProgramPass kUpdateCallGraph;
/// Gives each dropped function a body that traps, so that the module is valid until `remove-unused` has run.
extern const ProgramPass kStubDroppedFunctions;

/// Prevents the entities that annotations reference from being removed or merged, until `kUnpinAnnotated`.
extern const ModulePass kPinAnnotated;
extern const ModulePass kUnpinAnnotated;

}  // namespace whittle::passes
