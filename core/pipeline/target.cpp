#include "pipeline/target.h"

#include <algorithm>
#include <ranges>

#include "pipeline/js_api_features.h"
#include "support/error.h"
#include "wasm/feature_uses.h"
#include "wasm/reader.h"

namespace whittle {
namespace {

using wasm::Feature;
using wasm::Features;
using wasm::Space;

/// Returns the first entity that uses `feature`. Searches input functions first, then added functions.
std::optional<wasm::Reference> findFirstUse(const wasm::Module& module, Feature feature) {
  if (kJsApiFeatures.has(feature)) return findJsApiUse(module, feature);
  for (const Space space : wasm::kSpaces) {
    const auto getSortKey = [&](u32 index) { return space == Space::Function ? module.functions[index].id : index; };
    std::optional<u32> first;
    for (u32 index = 0; index < module.getCount(space); ++index)
      if ((!first || getSortKey(index) < getSortKey(*first)) && collectFeatures(module, space, index).has(feature))
        first = index;
    if (first) return wasm::Reference{space, *first};
  }
  return std::nullopt;
}

std::string_view explainMissingLowering(Feature feature, const Policy& policy) {
  if (feature == Feature::BigIntIntegration) return "Whittle does not change the i64 types of imports and exports";
  if (feature == Feature::JsStringBuiltins)
    return "Whittle cannot lower it; if the loader supplies a polyfill, use lower in place of target";
  const bool isLowered = std::ranges::any_of(
      kLowerings, [&](const LoweringInfo& info) { return info.feature == feature && policy.lower.has(info.lowering); });
  return isLowered ? "That use cannot be lowered; with lower in place of target, a warning says why"
                   : "Whittle cannot lower it";
}

}  // namespace

Policy resolveLowerings(ByteView input, Policy policy) {
  if (policy.target.empty() && !policy.lower.has(kFeatureLowerings)) return policy;
  Features used = wasm::validateModule(input).getRequiredFeatures();
  if (policy.lower.has(Lowering::LegacyExceptions) && used.has(Feature::LegacyExceptions)) used |= Feature::MultiValue;
  const Features unsupported = policy.getUnsupportedFeatures();
  if (policy.lower.has(Lowering::Simd)) policy.lower |= Lowering::RelaxedSimd;
  for (const LoweringInfo& info : kLowerings) {
    if (unsupported.has(info.feature & used)) policy.lower |= info.lowering;
    if (kFeatureLowerings.has(info.lowering) && !used.has(info.feature))
      policy.lower = policy.lower.without(info.lowering);
  }
  // Legacy exceptions are converted only if the target supports the new exception handling.
  if (unsupported.has(Feature::Exceptions)) policy.lower = policy.lower.without(Lowering::LegacyExceptions);
  // Lowering extended constants can introduce bulk memory instructions.
  if (policy.lower.has(Lowering::ExtendedConstants) && unsupported.has(Feature::BulkMemory))
    policy.lower |= Lowering::BulkMemory;
  return policy;
}

void checkTarget(const wasm::Module& module, Features required, const Policy& policy) {
  if (policy.getUnsupportedFeatures().has(kJsApiFeatures)) required |= findJsApiFeatures(module);
  std::string message;
  u32 function = kNone;
  // Newer features imply older features, so they are listed first.
  for (const auto& [feature, explanation] : std::views::reverse(policy.target)) {
    if (!required.has(feature)) continue;
    const std::optional<wasm::Reference> use = findFirstUse(module, feature);
    if (function == kNone && use && use->space == Space::Function)
      function = module.functions[use->index].getInputIndex();
    if (!message.empty()) message += ". Also, ";
    message += (use ? describeInputEntity(module, use->space, use->index) : "the module") + " uses " +
               std::string(getFeatureName(feature)) + ", which " + explanation + ". " +
               std::string(explainMissingLowering(feature, policy));
  }
  if (!message.empty()) throw Error(ErrorCode::Target, message, kNone, function);
}

void warnIfI64FunctionEscapes(ByteView output, const Policy& policy, RemarkLog& remarks) {
  const auto unsupported = std::ranges::find(policy.target, Feature::BigIntIntegration, &UnsupportedFeature::feature);
  if (unsupported == policy.target.end()) return;
  const wasm::Module module = wasm::readModule(output);
  if (const std::optional<u32> index = findEscapingI64Function(module, policy.closedWorld))
    remarks.warn("JavaScript can obtain the output's " + describeInputEntity(module, Space::Function, *index) +
                 " from a table or a reference, and its signature has an i64. Calling it from JavaScript requires " +
                 std::string(getFeatureName(unsupported->feature)) + ", which " + unsupported->explanation);
}

}  // namespace whittle
