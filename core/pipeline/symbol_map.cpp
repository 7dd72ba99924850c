#include "pipeline/symbol_map.h"

#include <algorithm>
#include <unordered_set>

#include "wasm/labels.h"

namespace whittle {
namespace {

/// Detects a map from another build, or from before function reordering, by comparing `names` with known names.
bool contradictsModule(std::span<const std::string_view> names, const wasm::Module& module) {
  const std::unordered_set<std::string_view> listed(names.begin(), names.end());
  i32 score = 0;
  for (const wasm::Export& exported : module.exports)
    if (exported.space == wasm::Space::Function && listed.contains(exported.name))
      score += names[exported.index] == exported.name ? 1 : -1;
  for (u32 index = 0; index < names.size(); ++index)
    if (const std::string& name = module.functions[index].name; !name.empty()) score += name == names[index] ? 1 : -1;
  return score < 0;
}

}  // namespace

void readSymbolMap(std::string_view text, wasm::Module& module, RemarkLog& remarks) {
  if (text.empty()) return;
  std::vector<std::string_view> names;
  bool isInOrder = true;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    if (line.empty()) continue;
    const std::string prefix = std::to_string(names.size()) + ":";
    isInOrder = isInOrder && line.starts_with(prefix);
    names.push_back(line.substr(std::min(prefix.size(), line.size())));
  }
  if (!isInOrder || names.size() != module.functions.size() || contradictsModule(names, module))
    return remarks.warn("the input's symbol map was not used, as it does not list this module's " +
                        std::to_string(module.functions.size()) + " functions in order");
  for (u32 index = 0; index < names.size(); ++index)
    if (module.functions[index].name.empty()) module.functions[index].name = names[index];
}

std::string writeSymbolMap(const wasm::Module& module) {
  std::string text;
  for (u32 index = 0; index < module.functions.size(); ++index) {
    std::string name = module.functions[index].name;
    if (name.empty()) name = getLabel(module, wasm::Space::Function, index);
    std::ranges::replace_if(name, [](char character) { return static_cast<u8>(character) < ' '; }, ' ');
    text += std::to_string(index) + ":" + name + "\n";
  }
  return text;
}

}  // namespace whittle
