// The IR verifier, which debug builds run after every pass.
#pragma once

#include <string_view>

#include "ir/function.h"
#include "support/error.h"
#include "wasm/module.h"

namespace whittle::ir {

/// Throws an internal `Error` that names `stage` and the violated invariant if `function` is invalid.
void verifyFunction(const wasm::Module& module, const Function& function, std::string_view stage);

inline void verifyInDebugBuilds(const wasm::Module& module, const Function& function, std::string_view stage) {
  if constexpr (kIsDebugBuild) verifyFunction(module, function, stage);
}

}  // namespace whittle::ir
