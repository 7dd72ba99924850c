// Selects the custom sections that are copied to the output.
#pragma once

#include <string_view>

#include "pipeline/report.h"
#include "wasm/module.h"

namespace whittle {

inline constexpr std::string_view kDebugFileUrlSection = "external_debug_info";
inline constexpr std::string_view kSourceMapUrlSection = "sourceMappingURL";

inline constexpr std::string_view kStaleSignatureReason = "it signs the input's bytes";

constexpr bool isDwarf(std::string_view name) { return name.starts_with(".debug_"); }
constexpr bool isSignature(std::string_view name) { return name == "signature" || name == "signature_delimiter"; }

/// Removes the sections that `policy` strips or that code changes invalidate, and lists them in `report`.
void dropCustomSections(wasm::Module& module, const Policy& policy, Report& report);

}  // namespace whittle
