// Serializes a module's imports and exports for `inspectFile`.
#pragma once

#include "explain/retention.h"
#include "support/json.h"

namespace whittle {

/// Returns the JS API's name for the external kind of `space`, such as `function` or `table`.
std::string_view getKindName(wasm::Space space);

/// Writes the members `imports`, `exports` and `exportedFunctions`.
void writeInterface(JsonWriter& json, const wasm::Module& module, const RetentionGraph& retention);

}  // namespace whittle
