// Selects names by the glob patterns of a policy. In a pattern, `*` matches any substring.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/integers.h"

namespace whittle {

bool matchesPattern(std::string_view name, std::string_view pattern);

struct Selection {
  std::vector<bool> isSelected;  ///< Indexed like `names`.
  std::vector<std::string_view> unmatched;
};

/// Selects the `names` that match `patterns`. A pattern equal to a name is treated as a literal, even if it has a `*`.
Selection selectNames(std::span<const std::string_view> names, std::span<const std::string> patterns);

}  // namespace whittle
