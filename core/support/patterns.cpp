#include "support/patterns.h"

#include <unordered_set>

namespace whittle {

bool matchesPattern(std::string_view name, std::string_view pattern) {
  size_t star = pattern.find('*');
  if (star == std::string_view::npos) return name == pattern;
  if (!name.starts_with(pattern.substr(0, star))) return false;
  name.remove_prefix(star);
  // Matching each inner substring at its first occurrence leaves the longest suffix for the rest of `pattern`.
  for (pattern.remove_prefix(star + 1); (star = pattern.find('*')) != std::string_view::npos;
       pattern.remove_prefix(star + 1)) {
    const size_t found = name.find(pattern.substr(0, star));
    if (found == std::string_view::npos) return false;
    name.remove_prefix(found + star);
  }
  return name.ends_with(pattern);
}

Selection selectNames(std::span<const std::string_view> names, std::span<const std::string> patterns) {
  Selection selection{.isSelected = std::vector<bool>(names.size())};
  const std::unordered_set<std::string_view> known(names.begin(), names.end());
  std::unordered_set<std::string_view> exact;
  for (const std::string_view pattern : patterns) {
    bool isMatched = known.contains(pattern);
    if (isMatched) {
      exact.insert(pattern);
    } else if (pattern.contains('*')) {
      for (u32 i = 0; i < names.size(); ++i)
        if (matchesPattern(names[i], pattern)) selection.isSelected[i] = isMatched = true;
    }
    if (!isMatched) selection.unmatched.push_back(pattern);
  }
  for (u32 i = 0; i < names.size(); ++i)
    if (exact.contains(names[i])) selection.isSelected[i] = true;
  return selection;
}

}  // namespace whittle
