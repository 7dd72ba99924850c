#include "passes/module/function_shapes.h"

namespace whittle::passes {

std::vector<u32> findMergeCandidates(const wasm::Module& module) {
  std::vector<u8> countByLength;
  for (const wasm::Function& function : module.functions) {
    const size_t length = function.code.instructions.size();
    if (length >= countByLength.size()) countByLength.resize(length + 1);
    if (countByLength[length] < 2) ++countByLength[length];
  }
  std::vector<bool> isPinned(module.functions.size());
  for (const auto [space, index] : module.pinnedReferences)
    if (space == wasm::Space::Function) isPinned[index] = true;
  std::vector<u32> candidates;
  for (u32 index = 0; index < module.functions.size(); ++index) {
    const wasm::Function& function = module.functions[index];
    if (function.import || isPinned[index] || function.constraints.has(wasm::Constraint::NoMerging)) continue;
    if (countByLength[function.code.instructions.size()] > 1) candidates.push_back(index);
  }
  return candidates;
}

}  // namespace whittle::passes
