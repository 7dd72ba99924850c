#include "pipeline/js_api_features.h"

#include <algorithm>

#include "analysis/host_access.h"

namespace whittle {
namespace {

using wasm::Feature;
using wasm::Space;

bool hasI64Type(const wasm::Module& module, Space space, u32 index) {
  return std::ranges::contains(module.collectValueTypes(space, index), wasm::ValType(wasm::ValType::I64));
}

/// ESM integration reserves the second module name for imported string constants.
bool isStringBuiltin(const wasm::Import& import) {
  return import.module == "wasm:js-string" || import.module == "wasm:js/string-constants";
}

}  // namespace

std::optional<wasm::Reference> findJsApiUse(const wasm::Module& module, Feature feature) {
  const bool isBigInt = feature == Feature::BigIntIntegration;
  for (const auto& [import, space, index] : wasm::collectImports(module))
    if (isBigInt ? hasI64Type(module, space, index) : isStringBuiltin(*import)) return wasm::Reference{space, index};
  for (const auto& [name, space, index] : module.exports)
    if (isBigInt && hasI64Type(module, space, index)) return wasm::Reference{space, index};
  return std::nullopt;
}

wasm::Features findJsApiFeatures(const wasm::Module& module) {
  wasm::Features features;
  for (const Feature feature : {Feature::BigIntIntegration, Feature::JsStringBuiltins})
    if (findJsApiUse(module, feature)) features |= feature;
  return features;
}

std::optional<u32> findEscapingI64Function(const wasm::Module& module, bool closedWorld) {
  const std::vector<bool> isEscaping = analysis::HostAccess(module).findComparableFunctions(closedWorld);
  for (u32 index = 0; index < module.functions.size(); ++index)
    if (isEscaping[index] && hasI64Type(module, Space::Function, index)) return index;
  return std::nullopt;
}

}  // namespace whittle
