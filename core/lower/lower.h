// Lowering: removes the operations that JavaScript cannot express and the features that older engines lack.
//
//   X  i32.extend8_s  =>  X  i32.const 24  i32.shl  i32.const 24  i32.shr_s
//
// It works on stack code, before any optimization, so that helpers are inlined and folded like other functions.
// Every replacement is exact, and none uses the program's memory as scratch space.
#pragma once

#include "lower/lowered.h"
#include "wasm/module.h"

namespace whittle {

namespace lower {
struct Job;
}

using FeatureLowerer = void (*)(const lower::Job&);

/// Applies the lowerings in `policy.lower`. Preserves operations that have no replacement, with a warning in `remarks`.
/// `lowerFeatures` is an extension, and must be given if the policy has any of `kFeatureLowerings`.
LoweredOperations lowerOperations(wasm::Module& module, const Policy& policy, RemarkLog& remarks,
                                  FeatureLowerer lowerFeatures = nullptr);

}  // namespace whittle
