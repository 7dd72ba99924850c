#include "wasm/references.h"

#include <algorithm>
#include <utility>

namespace whittle::wasm {
namespace {

template <typename T>
void reorderEntries(std::vector<T>& entries, const std::optional<std::vector<u32>>& order) {
  if (!order) return;
  if (std::ranges::is_sorted(*order)) {
    for (u32 newIndex = 0; newIndex < order->size(); ++newIndex)
      if ((*order)[newIndex] != newIndex) entries[newIndex] = std::move(entries[(*order)[newIndex]]);
    return entries.resize(order->size());
  }
  std::vector<T> kept;
  kept.reserve(order->size());
  for (const u32 index : *order) kept.push_back(std::move(entries[index]));
  entries = std::move(kept);
}

/// Rebuilds the types in `order`. Updates `newIndex` to map each removed type to an equivalent retained type.
void reorderTypes(Module& module, const std::vector<u32>& order, std::vector<u32>& newIndex) {
  const TypeSpace old = std::exchange(module.types, {});
  for (const u32 index : order)
    if (newIndex[old.getCanonicalType(index)] == kNone) newIndex[old.getCanonicalType(index)] = newIndex[index];
  for (u32 index = 0; index < old.size(); ++index)
    if (newIndex[index] == kNone) newIndex[index] = newIndex[old.getCanonicalType(index)];
  for (u32 next = 0; next < order.size(); next = module.types.size()) {
    const TypeSpace::Group group = old.getGroup(order[next]);
    std::vector<DefinedType> types;
    for (u32 i = 0; i < group.size; ++i) {
      types.push_back(old[group.first + i]);
      forEachReference(types.back(), [&](Space, u32& index) { index = newIndex[index]; });
    }
    module.types.addGroup(std::move(types));
  }
  module.typeOrigins.resize(old.size());
  reorderEntries(module.typeOrigins, order);
}

}  // namespace

PerSpace<std::vector<u32>> countUsesInFunctions(const Module& module, Spaces spaceFilter) {
  PerSpace<std::vector<u32>> uses;
  for (const Space space : kSpaces) uses[space].resize(module.getCount(space));
  PerThread<PerSpace<std::vector<u32>>> threadCounts;
  forEachInParallel(count(module.functions), [&](u32 function) {
    PerSpace<std::vector<u32>>& counts = threadCounts.getLocal(uses);
    forEachEntryReference(
        module, Space::Function, function, [&](Space space, u32 index) { ++counts[space][index]; }, spaceFilter);
  });
  threadCounts.forEach([&](const PerSpace<std::vector<u32>>& counts) {
    for (const Space space : kSpaces)
      std::ranges::transform(uses[space], counts[space], uses[space].begin(), std::plus());
  });
  return uses;
}

void renumberModule(Module& module, const Ordering& ordering) {
  PerSpace<std::vector<u32>> newIndex;
  Spaces changed;
  for (const Space space : kSpaces) {
    const std::optional<std::vector<u32>>& order = ordering[space];
    if (!order) continue;
    changed |= space;
    newIndex[space].assign(module.getCount(space), kNone);
    for (u32 index = 0; index < order->size(); ++index) newIndex[space][(*order)[index]] = index;
  }
  reorderEntries(module.functions, ordering[Space::Function]);
  reorderEntries(module.tables, ordering[Space::Table]);
  reorderEntries(module.memories, ordering[Space::Memory]);
  reorderEntries(module.globals, ordering[Space::Global]);
  reorderEntries(module.tags, ordering[Space::Tag]);
  reorderEntries(module.elements, ordering[Space::Element]);
  reorderEntries(module.data, ordering[Space::Data]);
  if (const auto& order = ordering[Space::Type]) reorderTypes(module, *order, newIndex[Space::Type]);
  const auto remapIndex = [&](Space space, u32& index) {
    if (!newIndex[space].empty()) index = newIndex[space][index];
  };
  forEachInParallel(count(module.functions), [&](u32 function) {
    forEachEntryReference(module, Space::Function, function, remapIndex, changed);
  });
  forEachReferenceOutsideFunctions(module, remapIndex);
}

}  // namespace whittle::wasm
