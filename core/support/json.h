// A JSON value type for input, and a streaming JSON writer for output.
#pragma once

#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "support/function_ref.h"
#include "support/integers.h"

namespace whittle {

struct JsonMember;

struct Json {
  using Array = std::vector<Json>;
  using Object = std::vector<JsonMember>;

  /// The maximum nesting depth that the core reads. Deeper values may be replaced with null.
  static constexpr u32 kMaxDepth = 16;

  template <typename Kind>
  const Kind* as() const {
    return std::get_if<Kind>(&value);
  }

  std::variant<std::monostate, bool, double, std::string, Array, Object> value;
};

struct JsonMember {
  std::string key;
  Json value;
};

/// Parses `text`, or throws an `Error` if it is not JSON. Available in native builds only.
Json parseJson(std::string_view text);

/// Returns `text` as a JSON string literal. Also used for quoting in error messages.
std::string quoteJson(std::string_view text);

/// Writes compact JSON, inserting commas automatically.
class JsonWriter {
 public:
  using Sink = FunctionRef<void(std::string_view)>;

  /// If `sink` is set, long output is flushed to it in chunks, and `finish` returns only the remainder.
  explicit JsonWriter(Sink sink = {}) : sink_(sink) {}

  JsonWriter& writeKey(std::string_view name);
  void writeString(std::string_view text);
  void writeNumber(i64 value) { writeSeparator() += std::to_string(value); }
  void writeBoolean(bool value) { writeSeparator() += value ? "true" : "false"; }

  void writeObject(auto writeMembers) {
    writeSeparator() += '{';
    writeMembers();
    text_ += '}';
  }

  void writeArray(auto&& items, auto writeItem) {
    writeSeparator() += '[';
    for (const auto& item : items) writeItem(item);
    text_ += ']';
  }

  void writeObjects(auto&& items, auto writeMembers) {
    writeArray(items, [&](const auto& item) { writeObject([&] { writeMembers(item); }); });
  }

  /// Opens an object or array, for iterative traversals that cannot use the callback forms.
  void openBracket(char bracket) { writeSeparator() += bracket; }
  void closeBracket(char bracket) { text_ += bracket; }

  std::string finish() && { return std::move(text_); }

 private:
  std::string& writeSeparator();

  Sink sink_;
  std::string text_;
};

}  // namespace whittle
