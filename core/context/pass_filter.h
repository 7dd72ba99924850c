// The passes and rewrites that a policy disables.
#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "context/registry.h"

namespace whittle {

class PassFilter {
 public:
  bool isEnabled(const RegistryEntry& entry) const { return !isDisabled_[entry.index]; }
  /// Disables `entry`, and its rewrites if it is a pass.
  void disableEntry(const RegistryEntry& entry);
  /// Throws an `Error` if `id` is misspelled. Any other unknown `id` only warns, since it may name a removed rewrite.
  void disableEntry(const std::string& id);

  std::vector<std::string> warnings;

 private:
  std::bitset<kMaxRegistryEntries> isDisabled_;
};

}  // namespace whittle
