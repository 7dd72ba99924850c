#include "support/json.h"

namespace whittle {
namespace {

void appendQuotedText(std::string& out, std::string_view text) {
  constexpr std::string_view kHexDigits = "0123456789abcdef";
  out += '"';
  size_t written = 0;
  for (size_t index = 0; index < text.size(); ++index) {
    const auto byte = static_cast<u8>(text[index]);
    const bool isControl = byte < 0x20 || byte == 0x7f;
    if (!isControl && byte != '"' && byte != '\\') continue;
    out += text.substr(written, index - written);
    written = index + 1;
    if (isControl)
      out += {'\\', 'u', '0', '0', kHexDigits[byte / 16], kHexDigits[byte % 16]};
    else
      out += {'\\', text[index]};
  }
  out += text.substr(written);
  out += '"';
}

}  // namespace

std::string quoteJson(std::string_view text) {
  std::string quoted;
  appendQuotedText(quoted, text);
  return quoted;
}

void JsonWriter::writeString(std::string_view text) { appendQuotedText(writeSeparator(), text); }

JsonWriter& JsonWriter::writeKey(std::string_view name) {
  writeString(name);
  text_ += ':';
  return *this;
}

std::string& JsonWriter::writeSeparator() {
  constexpr size_t kChunkBytes = 1 << 20;
  if (!text_.empty() && !std::string_view("[{:").contains(text_.back())) text_ += ',';
  if (sink_ && text_.size() >= kChunkBytes) {
    sink_(text_);
    text_.clear();
  }
  return text_;
}

}  // namespace whittle
