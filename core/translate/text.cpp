#include "translate/text.h"

#include <array>
#include <charconv>
#include <cmath>

namespace whittle::translate {

std::string formatString(std::string_view text) {
  std::string literal = "\"";
  for (size_t index = 0; index < text.size();) {
    const auto first = static_cast<u8>(text[index++]);
    if (first >= ' ' && first <= '~' && first != '<') {
      if (first == '"' || first == '\\') literal += '\\';
      literal += static_cast<char>(first);
      continue;
    }
    const int length = std::countl_one(first);
    u32 codePoint = first & (0x7FU >> length);
    for (int i = 1; i < length; ++i) codePoint = codePoint << 6 | (static_cast<u8>(text[index++]) & 0x3FU);
    std::array<char, 8> digits{};
    literal.append("\\u{").append(
        digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), codePoint, 16).ptr) += '}';
  }
  return literal + '"';
}

std::string formatBytes(ByteView bytes) {
  std::string text;
  for (const u8 byte : bytes) {
    if (byte >= ' ' && byte < 'z') {
      text += static_cast<char>(byte);
    } else if (byte == 0) {
      text += '~';
    } else {
      text.append({static_cast<char>('z' + byte / 64), static_cast<char>('=' + byte % 64)});
    }
  }
  return formatString(text);
}

std::string formatNumber(double value) {
  if (std::signbit(value)) return "-" + formatNumber(-value);
  if (std::isinf(value)) return "Infinity";
  std::array<char, 32> digits{};
  return {digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr};
}

std::string fillPattern(std::string_view pattern, std::initializer_list<std::string> arguments) {
  std::string text;
  for (size_t index = 0; index < pattern.size(); ++index) {
    if (pattern[index] == '$') {
      text += arguments.begin()[pattern[++index] - '0'];
    } else {
      text += pattern[index];
    }
  }
  return text;
}

}  // namespace whittle::translate
