// Disables inlining and merging for the functions that match `noInline`, to preserve their frames in stack traces.
#include "passes/module/passes.h"
#include "support/patterns.h"
#include "wasm/text.h"

namespace whittle::passes {

void applyNoInline(ModuleContext& context) {
  wasm::Module& module = context.module;
  if (context.policy.noInline.empty()) return;
  std::vector<std::string_view> names;
  std::vector<u32> functions;
  const auto addName = [&](std::string_view name, u32 function) {
    names.push_back(name);
    functions.push_back(function);
  };
  for (u32 index = 0; index < module.functions.size(); ++index) addName(module.functions[index].name, index);
  for (const wasm::Export& exported : module.exports)
    if (exported.space == wasm::Space::Function) addName(exported.name, exported.index);

  const Selection selection = selectNames(names, context.policy.noInline);
  for (u32 i = 0; i < names.size(); ++i)
    if (selection.isSelected[i])
      module.functions[functions[i]].constraints |= {wasm::Constraint::NoInlining, wasm::Constraint::NoMerging};
  for (const std::string_view pattern : selection.unmatched)
    context.remarks.warn("noInline: no function's name matches " + wasm::quoteName(pattern));
}

}  // namespace whittle::passes
