#include "context/pass_filter.h"

#include <algorithm>

#include "support/error.h"
#include "support/spelling.h"

namespace whittle {

void PassFilter::disableEntry(const RegistryEntry& entry) {
  for (const RegistryEntry* other : getRegistry())
    if (other == &entry || other->pass == &entry) isDisabled_[other->index] = true;
}

void PassFilter::disableEntry(const std::string& id) {
  const std::vector<const RegistryEntry*> entries = getRegistrySortedById();
  if (const auto found = std::ranges::find(entries, id, &RegistryEntry::id); found != entries.end())
    return disableEntry(**found);
  std::string message = "disable: \"" + id + "\" is no pass or rule";
  const auto similar =
      std::ranges::find_if(entries, [&](const RegistryEntry* entry) { return isMisspelling(id, entry->id); });
  if (similar == entries.end()) return warnings.push_back(message + ", and has no effect");
  message.append(", but \"").append((*similar)->id).append("\" is; the valid ids are");
  for (const RegistryEntry* entry : entries) message.append(" ").append(entry->id).append(",");
  message.pop_back();
  throw Error(ErrorCode::Policy, message);
}

}  // namespace whittle
