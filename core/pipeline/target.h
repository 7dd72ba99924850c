// Implements `target`: lowers unsupported features, and rejects an output that the target engines cannot load.
#pragma once

#include "context/policy.h"
#include "context/remark_log.h"
#include "wasm/module.h"

namespace whittle {

/// Returns `policy` with `lower` extended by the target's unsupported features, minus those that `input` does not use.
Policy resolveLowerings(ByteView input, Policy policy);

/// Throws an `Error` that lists each unsupported feature in `required` or in `findJsApiFeatures(module)`.
void checkTarget(const wasm::Module& module, wasm::Features required, const Policy& policy);

/// Warns if the target lacks BigInt integration and the host can obtain a reference to a function that requires it.
void warnIfI64FunctionEscapes(ByteView output, const Policy& policy, RemarkLog& remarks);

}  // namespace whittle
