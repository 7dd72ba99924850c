// Export filtering: removes the exports that `keepExports` omits or `dropExports` lists. The user guarantees that the
// host does not access them.
//
//   (export "main" ...) (export "debug" ...), with keepExports ["main"]  =>  (export "main" ...)
#include <algorithm>

#include "passes/module/passes.h"
#include "support/error.h"
#include "support/patterns.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace wasm;
using Names = std::vector<std::string_view>;

const Rewrite kRemoveExport(kKeepExports, "unlisted-export", "An export that the policy excludes was removed.");

/// Name patterns of the exports that a toolchain's generated JavaScript glue code calls implicitly.
struct GlueExports {
  std::string_view toolchain;
  std::initializer_list<std::string_view> patterns;
  /// Generic names, considered only if some export matches `patterns`.
  std::initializer_list<std::string_view> commonNames;
};

const GlueExports kGlueExports[] = {
    {"wasm-bindgen",
     {"__wbindgen_*", "__externref_*", "__wbg_*", "wasm_bindgen_*", "closure*_externref_shim", "_dyn_core__ops__*"},
     {}},
    {"Emscripten",
     {"__wasm_call_ctors", "__wasm_apply_data_relocs", "emscripten_*", "_emscripten_*", "_embind_*", "__getTypeName",
      "stackSave", "stackRestore", "stackAlloc", "setThrew", "dynCall_*", "asyncify_*", "__errno_location",
      "__funcs_on_exit"},
     {"malloc", "free", "__indirect_function_table", "_initialize", "__cxa_*", "__cpp_exception", "main",
      "__main_argc_argv"}},
};

Names collectExportNames(const Module& module) {
  Names names;
  for (const Export& exported : module.exports) names.push_back(exported.name);
  return names;
}

std::string formatNames(const Names& names) {
  constexpr std::size_t kMaxListedNames = 20;
  std::string list;
  for (const std::string_view name : std::span(names).first(std::min(names.size(), kMaxListedNames)))
    list.append(list.empty() ? "" : ", ").append(wasm::quoteName(name));
  if (names.size() > kMaxListedNames) list += " and " + std::to_string(names.size() - kMaxListedNames) + " more";
  return names.empty() ? "none" : list;
}

Names filterNames(const Names& names, std::initializer_list<std::string_view> patterns) {
  Names found;
  for (const std::string_view name : names)
    if (std::ranges::any_of(patterns, [&](auto pattern) { return matchesPattern(name, pattern); }))
      found.push_back(name);
  return found;
}

void warnAboutGlueExports(RemarkLog& remarks, const Names& exported, const Names& dropped) {
  for (const auto& [toolchain, patterns, commonNames] : kGlueExports) {
    if (filterNames(exported, patterns).empty()) continue;
    Names needed = filterNames(dropped, patterns);
    for (const std::string_view name : filterNames(dropped, commonNames)) needed.push_back(name);
    if (!needed.empty())
      remarks.warn(std::string(toolchain) +
                   "'s JavaScript may need these exports, which were dropped: " + formatNames(needed));
  }
}

Changes filterExports(Compilation& compilation) {
  auto& [module, policy, remarks, progress] = static_cast<ModuleContext&>(compilation);
  if (!policy.hasExportFilter() || !policy.isEnabled(kRemoveExport)) return {};
  const Names names = collectExportNames(module);
  const Selection dropSelection = selectNames(names, policy.dropExports);
  for (const std::string_view pattern : dropSelection.unmatched)
    remarks.warn("dropExports: no export matches " + wasm::quoteName(pattern));
  const std::vector<bool> isListed =
      policy.keepExports ? selectNames(names, *policy.keepExports).isSelected : std::vector<bool>(names.size(), true);

  std::vector<Export> kept;
  Names dropped;
  for (u32 i = 0; i < names.size(); ++i) {
    if (isListed[i] && !dropSelection.isSelected[i]) {
      kept.push_back(module.exports[i]);
      continue;
    }
    dropped.push_back(names[i]);
    remarks.record(kRemoveExport, {}, [&] { return Change{"export " + wasm::quoteName(names[i]), ""}; });
    if (module.exports[i].space == Space::Memory)
      remarks.warn("the export " + wasm::quoteName(names[i]) +
                   " was dropped; it is a memory, which JavaScript needs in order to pass strings and arrays");
  }
  warnAboutGlueExports(remarks, names, dropped);
  module.exports = std::move(kept);
  return toChanges(!dropped.empty());
}

}  // namespace

/// Without this check, a misspelled name would silently remove a required export or keep one meant for removal.
void checkExportNames(const Module& module, const Policy& policy) {
  if (!policy.hasExportFilter()) return;
  const Names names = collectExportNames(module);
  const auto throwMissingExport = [&](const std::string& field, std::string_view name) {
    throw Error(ErrorCode::Policy,
                field + ": the module has no export " + wasm::quoteName(name) + "; it has " + formatNames(names));
  };
  if (policy.keepExports)
    for (const std::string_view name : selectNames(names, *policy.keepExports).unmatched)
      throwMissingExport("keepExports", name);
  for (const std::string_view name : selectNames(names, policy.dropExports).unmatched)
    if (!name.contains('*')) throwMissingExport("dropExports", name);
}

const ModulePass kKeepExports{{"keep-exports", "Keeps only the exports that the policy selects."}, filterExports};

}  // namespace whittle::passes
