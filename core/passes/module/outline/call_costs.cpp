#include "passes/module/outline/call_costs.h"

#include <algorithm>

#include "wasm/references.h"

namespace whittle::passes::outlining {

using namespace wasm;

CallCostModel::CallCostModel(const Module& module, bool ignoresTime)
    : uses_(countUsesInFunctions(module, Space::Function)[Space::Function]),
      costs_{.hasMultiValue = module.features.has(Feature::MultiValue), .ignoresTime = ignoresTime} {
  forEachReferenceOutsideFunctions(module, [&](Space space, u32 index) {
    if (space == Space::Function) ++uses_[index];
  });
  for (u32 index = 0; index < uses_.size(); ++index) {
    if (module.functions[index].import) uses_[index] = kNone;
    addFunction(uses_[index]);
  }
}

std::vector<u8> CallCostModel::computeCallSizes() const {
  std::vector<u8> sizes;
  for (u32 index = 0; index < uses_.size(); ++index) {
    const u32 definedSize = uses_[index] > costs_.shortIndexUses ? 2 : costs_.callSize;
    sizes.push_back(static_cast<u8>(uses_[index] == kNone ? 1 + getUlebSize(index) : definedSize));
  }
  return sizes;
}

void CallCostModel::addFunction(u32 uses) {
  shortIndexed_.push(uses);
  if (shortIndexed_.size() > cost::kOneByteIndices) shortIndexed_.pop();
  if (shortIndexed_.size() == cost::kOneByteIndices) costs_.shortIndexUses = shortIndexed_.top();
  costs_.callSize = 1 + std::max(getUlebSize(++functionCount_), 2U);
}

}  // namespace whittle::passes::outlining
