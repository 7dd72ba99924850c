#include "context/listing.h"

#include "support/json.h"
#include "wasm/text.h"

namespace whittle {

Listing Listing::fromFunction(const wasm::Module& module, u32 function, const wasm::Function* body) {
  const wasm::Function& printed = body != nullptr ? *body : module.functions[function];
  Listing listing;
  for (wasm::TextLine& line : wasm::formatFunction(module, function, printed)) {
    listing.lines.push_back(std::move(line.text));
    listing.offsets.push_back(module.getInputOffset(line.origin));
  }
  return listing;
}

bool Listing::isEqualIgnoringLocals(const Listing& other) const {
  const auto normalizeLines = [](const Listing& listing) {
    std::vector<std::string_view> normalized;
    for (const std::string_view line : listing.lines) {
      const std::string_view text = line.substr(line.find_first_not_of(' '));
      if (!text.starts_with("(local "))
        normalized.push_back(text.starts_with("local.") ? text.substr(0, text.find(' ')) : text);
    }
    return normalized;
  };
  return normalizeLines(*this) == normalizeLines(other);
}

void Listing::writeMembers(JsonWriter& json) const {
  json.writeKey("lines").writeArray(lines, [&](const std::string& line) { json.writeString(line); });
  json.writeKey("offsets").writeArray(offsets,
                                      [&](u32 offset) { json.writeNumber(offset == kNone ? -1 : i64{offset}); });
}

}  // namespace whittle
