// Features of the JavaScript API that a module requires through its imports and exports. Validation does not detect
// them: an engine that lacks one fails at instantiation or at the first call.
#pragma once

#include <optional>

#include "wasm/module.h"

namespace whittle {

inline constexpr wasm::Features kJsApiFeatures{wasm::Feature::BigIntIntegration, wasm::Feature::JsStringBuiltins};

/// Returns the first import or export that requires `feature`, which is one of `kJsApiFeatures`.
std::optional<wasm::Reference> findJsApiUse(const wasm::Module& module, wasm::Feature feature);

wasm::Features findJsApiFeatures(const wasm::Module& module);

/// Returns the first function with an i64 parameter or result whose reference escapes to the host, for example in an
/// exported table. Only a call from JavaScript requires BigInt integration, and most such functions are C function
/// pointers that JavaScript never calls, so `findJsApiFeatures` ignores them.
std::optional<u32> findEscapingI64Function(const wasm::Module& module, bool closedWorld);

}  // namespace whittle
