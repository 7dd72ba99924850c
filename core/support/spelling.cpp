#include "support/spelling.h"

#include <algorithm>
#include <string>

#include "support/integers.h"

namespace whittle {
namespace {

constexpr size_t kMinLengthForTwoEdits = 6;

std::string normalizeIdentifier(std::string_view text) {
  std::string result;
  for (const char character : text) {
    if (character == '-' || character == '_' || character == ' ') continue;
    result += character >= 'A' && character <= 'Z' ? static_cast<char>(character - 'A' + 'a') : character;
  }
  return result;
}

/// Returns whether the edit distance is at most `maxEdits`, which also bounds the recursion depth.
bool isWithinEdits(std::string_view left, std::string_view right, u32 maxEdits) {
  const auto prefixLength = static_cast<size_t>(std::ranges::mismatch(left, right).in1 - left.begin());
  left.remove_prefix(prefixLength);
  right.remove_prefix(prefixLength);
  if (left.empty() || right.empty()) return left.size() + right.size() <= maxEdits;
  if (maxEdits == 0) return false;
  const auto matchesAfter = [&](size_t leftStart, size_t rightStart) {
    return isWithinEdits(left.substr(leftStart), right.substr(rightStart), maxEdits - 1);
  };
  const bool isTransposed = left.size() > 1 && right.size() > 1 && left[0] == right[1] && left[1] == right[0];
  return matchesAfter(1, 1) || matchesAfter(1, 0) || matchesAfter(0, 1) || (isTransposed && matchesAfter(2, 2));
}

}  // namespace

bool isMisspelling(std::string_view text, std::string_view expected) {
  return isWithinEdits(normalizeIdentifier(text), normalizeIdentifier(expected),
                       expected.size() < kMinLengthForTwoEdits ? 1 : 2);
}

}  // namespace whittle
