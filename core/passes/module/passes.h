// Whole-module passes over stack code. Each is defined in the file or directory of the same name.
#pragma once

#include "passes/pass.h"

namespace whittle::passes {

extern const ModulePass kFoldGlobals;
extern const ModulePass kKeepExports;
extern const ModulePass kMatchLocals;
extern const ModulePass kMergeIdentical;
extern const ModulePass kMergeSimilar;
extern const ModulePass kOrderIndices;
extern const ModulePass kOutline;
extern const ModulePass kPackData;
extern const ModulePass kPackElements;
extern const ModulePass kRemoveUnused;
extern const ModulePass kShareConstants;

/// Throws an `Error` if `keepExports` or `dropExports` has a name that the module does not export.
void checkExportNames(const wasm::Module& module, const Policy& policy);
/// Sets the `NoInlining` and `NoMerging` constraints on the functions that match `policy.noInline`.
void applyNoInline(ModuleContext& context);

}  // namespace whittle::passes
