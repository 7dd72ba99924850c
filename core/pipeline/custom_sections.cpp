#include "pipeline/custom_sections.h"

#include <algorithm>

#include "facts/section.h"
#include "pipeline/build_id.h"
#include "wasm/binary_format.h"

namespace whittle {
namespace {

/// Name prefixes of the sections that contain code offsets or function indices.
constexpr std::string_view kCodeAnnotationPrefixes[] = {"metadata.code.", "reloc.", "binaryen.", "llvm.func_attr."};

/// Returns an empty string if `section` is preserved. The writer regenerates names and branch hints.
std::string_view getDropReason(const wasm::CustomSection& section, const Policy& policy) {
  const std::string_view name = section.name;
  if (std::ranges::contains(policy.stripSections, name)) return "the policy names it in stripSections";
  if (name == wasm::kNameSection && policy.debug == DebugMode::Strip)
    return R"(names are stripped unless debug is "names" or "lines")";
  if (section.isMalformed || (name == kBuildIdSection && !isValidBuildId(section.payload)))
    return "it is malformed, so it cannot be rewritten";
  if (name == wasm::kBranchHintSection) return {};
  if (isDwarf(name) && policy.debug == DebugMode::Lines)
    return "only files, lines and functions are carried over from the input's DWARF";
  if (isDwarf(name) || name == kDebugFileUrlSection) return "DWARF describes the input's code";
  if (name == kSourceMapUrlSection && policy.sourceMapUrl) return "the policy gives the source map a new URL";
  if (name == kSourceMapUrlSection && !policy.mapOffsets)
    return "the source map describes the input, and was not given to be rewritten";
  if (std::ranges::any_of(kCodeAnnotationPrefixes, [&](std::string_view prefix) { return name.starts_with(prefix); }) ||
      name == facts::kSectionName || name == "linking")
    return "it points into the input's code";
  if (isSignature(name)) return kStaleSignatureReason;
  return {};
}

}  // namespace

void dropCustomSections(wasm::Module& module, const Policy& policy, Report& report) {
  std::erase_if(module.customSections, [&](const wasm::CustomSection& section) {
    const std::string_view reason = getDropReason(section, policy);
    if (!reason.empty()) report.droppedSections.push_back({section.name, count(section.payload), std::string(reason)});
    return !reason.empty();
  });
}

}  // namespace whittle
