#include "context/registry.h"

#include <cassert>
#include <vector>

#include "support/sort.h"

namespace whittle {
namespace {

/// Constant-initialized, because the entries register themselves during static initialization.
constinit std::vector<const RegistryEntry*> entries;

}  // namespace

RegistryEntry::RegistryEntry(std::string_view id, std::string_view description, const RegistryEntry* pass)
    : id(id), description(description), pass(pass), index(count(entries)) {
  assert(index < kMaxRegistryEntries);
  if (!description.empty()) entries.push_back(this);
}

std::span<const RegistryEntry* const> getRegistry() { return entries; }

std::vector<const RegistryEntry*> getRegistrySortedById() {
  std::vector<const RegistryEntry*> sorted = entries;
  sortAscending(sorted, &RegistryEntry::id);
  return sorted;
}

}  // namespace whittle
