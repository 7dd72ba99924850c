// The proposals that a module may use, beyond WebAssembly 1.0.
#pragma once

#include <string_view>

#include "support/flags.h"

namespace whittle::wasm {

enum class Feature : u8 {
  MutableGlobals,
  SignExtension,
  NontrappingConversion,
  MultiValue,
  BulkMemory,
  ReferenceTypes,
  Simd,
  RelaxedSimd,
  TailCalls,
  ExtendedConstants,
  MultipleMemories,
  Memory64,
  TypedReferences,
  Gc,
  Exceptions,  ///< `try_table` and `exnref`.
  LegacyExceptions,
  Threads,
  WideArithmetic,
  CompactImports,
  CustomPageSizes,
  // Features of the JavaScript API, which `Module::features` never contains. See pipeline/js_api_features.h.
  BigIntIntegration,
  JsStringBuiltins,
};

using Features = Flags<Feature>;

// clang-format off
/// The names that reports and `target` use, indexed by `Feature`.
inline constexpr std::string_view kFeatureNames[] = {
    "mutable-globals", "sign-ext", "nontrapping-fptoint", "multi-value", "bulk-memory", "reference-types", "simd",
    "relaxed-simd", "tail-call", "extended-const", "multi-memory", "memory64", "function-references", "gc",
    "exceptions", "legacy-exceptions", "threads", "wide-arithmetic", "compact-imports", "custom-page-sizes",
    "bigint-integration", "js-string-builtins",
};
// clang-format on
static_assert(std::size(kFeatureNames) == static_cast<u8>(Feature::JsStringBuiltins) + 1);

inline std::string_view getFeatureName(Feature feature) { return kFeatureNames[static_cast<u8>(feature)]; }

}  // namespace whittle::wasm
