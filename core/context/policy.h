// The options and assumptions of an optimization job. docs/api.md describes each field.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "context/cost_model.h"
#include "context/pass_filter.h"
#include "support/flags.h"
#include "wasm/features.h"

namespace whittle {

struct Json;
class PassTimer;

enum class OutlineMode : u8 { Cheap, All };
enum class FactsPolicy : u8 { Ignore, Hints, Trust };
enum class DebugMode : u8 { Strip, Names, Lines };
// clang-format off
enum class Lowering : u8 {
  Js, SignExtension, NontrappingConversion, BulkMemory,
  Simd, RelaxedSimd, WideArithmetic, MultiValue, TailCalls, ExtendedConstants, LegacyExceptions,
};
// clang-format on

struct LoweringInfo {
  Lowering lowering;
  std::string_view name;
  wasm::Features feature;  ///< The feature that the lowering removes, if any.
};

/// Indexed by `Lowering`.
inline constexpr auto kLowerings = std::to_array<LoweringInfo>({
    {Lowering::Js, "js", {}},
    {Lowering::SignExtension, "sign-ext", wasm::Feature::SignExtension},
    {Lowering::NontrappingConversion, "nontrapping-fptoint", wasm::Feature::NontrappingConversion},
    {Lowering::BulkMemory, "bulk-memory", wasm::Feature::BulkMemory},
    {Lowering::Simd, "simd", wasm::Feature::Simd},
    {Lowering::RelaxedSimd, "relaxed-simd", wasm::Feature::RelaxedSimd},
    {Lowering::WideArithmetic, "wide-arithmetic", wasm::Feature::WideArithmetic},
    {Lowering::MultiValue, "multi-value", wasm::Feature::MultiValue},
    {Lowering::TailCalls, "tail-call", wasm::Feature::TailCalls},
    {Lowering::ExtendedConstants, "extended-const", wasm::Feature::ExtendedConstants},
    {Lowering::LegacyExceptions, "legacy-exceptions", wasm::Feature::LegacyExceptions},
});

/// The lowerings in core/lower/features, which change more than single instructions.
inline constexpr auto kFeatureLowerings =
    Flags<Lowering>::fromBits(makeLowMask(kLowerings.size()) & ~makeLowMask(std::to_underlying(Lowering::Simd)));

struct UnsupportedFeature {
  wasm::Feature feature;
  std::string explanation;  ///< For example, "safari 15 lacks; safari 16.4 has it".
};

struct RefCountNames {
  std::string retain;
  std::string release;
  std::optional<std::string> releaseShared;
};

struct Policy {
  Level level = Level::Os;
  OutlineMode outline = OutlineMode::Cheap;
  FactsPolicy facts = FactsPolicy::Ignore;
  Flags<Lowering> lower;
  /// The npm package resolves the target's engine names to this list.
  std::vector<UnsupportedFeature> target;
  bool trapsNeverHappen = false;
  bool closedWorld = false;
  bool privateStack = false;
  std::optional<RefCountNames> refCounts;
  std::optional<std::vector<std::string>> keepExports;
  std::vector<std::string> dropExports;
  std::vector<std::string> noInline;
  DebugMode debug = DebugMode::Strip;
  std::optional<std::string> debugFileUrl;
  /// Set if `Result::symbolMap` is requested. Contains the input's symbol map, if any.
  std::optional<std::string> symbolMap;
  /// Requests `Result::offsets`, for rewriting a source map.
  bool mapOffsets = false;
  std::optional<std::string> sourceMapUrl;
  /// The names of custom sections to drop.
  std::vector<std::string> stripSections;
  bool converge = false;
  PassFilter passFilter;
  bool fullReport = false;
  /// Non-null with `timePasses`. All pipeline runs of a job share it.
  std::shared_ptr<PassTimer> timer;
  /// Input index of the function to trace, or `kNone`.
  u32 trace = kNone;
  /// Requests `Result::labelSection` and `Result::offsets`.
  bool debugCopy = false;
  /// True if the output is passed to the translator, which supports everything that remains after lowering.
  bool isForTranslation = false;

  wasm::Features getUnsupportedFeatures() const {
    wasm::Features features;
    for (const UnsupportedFeature& unsupported : target) features |= unsupported.feature;
    return features;
  }
  bool hasExportFilter() const { return keepExports || !dropExports.empty(); }
  bool isEnabled(const RegistryEntry& entry) const { return passFilter.isEnabled(entry); }
  const Parameters& getParameters() const { return kLevelParameters[std::to_underlying(level)]; }
  /// Returns the cost model for code of the given `weight`.
  const CostModel& getCostModel(Weight weight = kDefaultWeight) const { return selectCostModel(level, weight); }
};

/// Parses `json`. For an unknown field or value, throws an `Error` that lists the valid alternatives.
Policy readPolicy(const Json& json);

}  // namespace whittle
