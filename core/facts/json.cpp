// JSON codec. A 64-bit integer outside the safe range of a double is a string. A mask is a list of bit names, or of
// bit indices for unnamed bits. When parsing, a missing list defaults to empty and a missing flag to false.
#include <algorithm>
#include <charconv>
#include <cmath>

#include "facts/codec.h"
#include "support/error.h"

namespace whittle::facts {
namespace {

constexpr i64 kMaxSafeInteger = (i64{1} << 53) - 1;

/// Returns the name at `index` in `names`, or an empty string if `index` is out of range.
std::string_view getName(Names names, u32 index) {
  for (; index > 0 && !names.empty(); --index) names.remove_prefix(names.find(' ') + 1);
  return names.substr(0, names.find(' '));
}

class Printer final : public Codec {
 public:
  void visitNumber(Name name, Number kind, u64& value) override {
    const auto signedValue = static_cast<i64>(value);
    const bool isSigned = kind == Number::S64;
    if (signedValue <= kMaxSafeInteger && signedValue >= (isSigned ? -kMaxSafeInteger : 0))
      return writeKey(name).writeNumber(signedValue);
    writeKey(name).writeString(isSigned ? std::to_string(signedValue) : std::to_string(value));
  }
  void visitFlag(Name name, bool& value) override { writeKey(name).writeBoolean(value); }
  void visitString(Name name, std::string& value) override { writeKey(name).writeString(value); }
  void visitEnum(Name name, Names names, u8& value, u32* index) override {
    value == 0 && index != nullptr ? writeKey(name).writeNumber(*index)
                                   : writeKey(name).writeString(getName(names, value));
  }
  void visitMask(Name name, Number /*kind*/, Names names, u64& bits) override {
    writeKey(name).openBracket('[');
    for (u64 rest = bits; rest != 0; rest &= rest - 1) {
      const auto bit = static_cast<u32>(std::countr_zero(rest));
      getName(names, bit).empty() ? json.writeNumber(bit) : json.writeString(getName(names, bit));
    }
    json.closeBracket(']');
  }
  bool visitPresence(Name /*name*/, bool isPresent) override { return isPresent; }
  u32 beginList(Name name, u32 size) override {
    writeKey(name).openBracket('[');
    return size;
  }
  void endList() override { json.closeBracket(']'); }
  void beginRecord(Name name) override { writeKey(name).openBracket('{'); }
  void endRecord() override { json.closeBracket('}'); }

  JsonWriter json;

 private:
  JsonWriter& writeKey(Name name) { return name != nullptr ? json.writeKey(name) : json; }
};

class Parser final : public Codec {
 public:
  explicit Parser(const Json& root) : root_(root) {}

  void visitNumber(Name name, Number kind, u64& value) override { value = parseInteger(name, kind, takeMember(name)); }
  void visitFlag(Name name, bool& value) override {
    const Json* json = takeMember(name);
    value = json != nullptr && expectType<bool>(name, json, "true or false");
  }
  void visitString(Name name, std::string& value) override {
    value = expectType<std::string>(name, takeMember(name), "a string");
  }
  void visitEnum(Name name, Names names, u8& value, u32* index) override {
    const Json* json = takeMember(name);
    if (index == nullptr) {
      value = parseEnum(name, names, json);
    } else if (json != nullptr && json->as<double>() != nullptr) {
      *index = static_cast<u32>(parseInteger(name, Number::U32, json));
    } else {
      value = 1 + parseEnum(name, names.substr(names.find(' ') + 1), json);
    }
  }
  void visitMask(Name name, Number kind, Names names, u64& bits) override {
    // An empty mask is the strongest assertion, so a missing mask is an error.
    for (const Json& item : expectType<Json::Array>(name, takeMember(name), "a list")) {
      const u64 bit =
          item.as<double>() != nullptr ? parseInteger(name, Number::U32, &item) : parseEnum(name, names, &item);
      if (bit >= (kind == Number::U32 ? 32 : 64)) throwError(name, "has a bit index out of range");
      bits |= u64{1} << bit;
    }
  }
  bool visitPresence(Name name, bool /*isPresent*/) override { return takeMember(name) != nullptr; }
  u32 beginList(Name name, u32 /*size*/) override {
    const Json* json = takeMember(name);
    const u32 size = json != nullptr ? count(expectType<Json::Array>(name, json, "a list")) : 0;
    frames_.push_back({name, json});
    return size;
  }
  void endList() override { frames_.pop_back(); }
  void beginRecord(Name name) override {
    const Json* json = frames_.empty() ? &root_ : takeMember(name);
    expectType<Json::Object>(name, json, "an object");
    frames_.push_back({name, json});
  }
  void endRecord() override {
    const Frame& frame = frames_.back();
    for (const JsonMember& member : *frame.json->as<Json::Object>()) {
      if (std::ranges::contains(frame.knownKeys, member.key)) continue;
      std::string validNames;
      for (const std::string_view name : frame.knownKeys)
        validNames += (validNames.empty() ? "" : ", ") + quoteJson(name);
      throwError(nullptr, "has no field " + quoteJson(member.key) + "; the valid fields are " + validNames);
    }
    frames_.pop_back();
  }

 private:
  struct Frame {
    Name name;
    const Json* json;
    u32 nextItem = 0;
    std::vector<std::string_view> knownKeys;
  };

  /// Returns the member `name` (the next list item if `name` is null), or null if it is missing.
  const Json* takeMember(Name name) {
    Frame& frame = frames_.back();
    if (name == nullptr) return &(*frame.json->as<Json::Array>())[frame.nextItem++];
    if (frame.knownKeys.empty() || frame.knownKeys.back() != name) frame.knownKeys.emplace_back(name);
    const Json::Object& members = *frame.json->as<Json::Object>();
    const auto found = std::ranges::find(members, frame.knownKeys.back(), &JsonMember::key);
    return found != members.end() ? &found->value : nullptr;
  }

  [[noreturn]] void throwError(Name name, const std::string& message) const {
    std::string path = "facts";
    for (const Frame& frame : frames_) {
      if (frame.name != nullptr) path.append(".").append(frame.name);
      if (frame.nextItem > 0) path += "[" + std::to_string(frame.nextItem - 1) + "]";
    }
    if (name != nullptr) path.append(".").append(name);
    throw Error(ErrorCode::Usage, path + " " + message);
  }

  template <typename Kind>
  const Kind& expectType(Name name, const Json* json, const char* description) const {
    if (json == nullptr || json->as<Kind>() == nullptr) throwError(name, std::string("must be ") + description);
    return *json->as<Kind>();
  }

  u8 parseEnum(Name name, Names names, const Json* json) const {
    const std::string* text = json != nullptr ? json->as<std::string>() : nullptr;
    std::string validNames;
    for (u8 index = 0; !getName(names, index).empty(); ++index) {
      if (text != nullptr && *text == getName(names, index)) return index;
      validNames += (index == 0 ? "" : ", ") + quoteJson(getName(names, index));
    }
    throwError(name, "must be one of " + validNames);
  }

  u64 parseInteger(Name name, Number kind, const Json* json) const {
    if (const double* number = json != nullptr ? json->as<double>() : nullptr) {
      const double maxValue = kind == Number::Byte ? 255 : kind == Number::U32 ? kNone : kMaxSafeInteger;
      if (*number == std::trunc(*number) && *number <= maxValue && *number >= (kind == Number::S64 ? -maxValue : 0))
        return static_cast<u64>(static_cast<i64>(*number));
    } else if (const std::string* text = json != nullptr && kind >= Number::U64 ? json->as<std::string>() : nullptr) {
      const bool isNegative = kind == Number::S64 && text->starts_with('-');
      const u64 maxValue = kind == Number::U64 ? ~u64{0} : (u64{1} << 63) - (isNegative ? 0 : 1);
      const char* end = text->data() + text->size();
      u64 magnitude = 0;
      const auto parsed = std::from_chars(text->data() + (isNegative ? 1 : 0), end, magnitude);
      if (parsed.ec == std::errc() && parsed.ptr == end && magnitude <= maxValue)
        return isNegative ? -magnitude : magnitude;
    }
    constexpr std::array kDescriptions{"an integer from 0 to 255", "an unsigned 32-bit integer",
                                       "an unsigned 64-bit integer, as a decimal string from 2^53 on",
                                       "a signed 64-bit integer, as a decimal string from 2^53 on"};
    throwError(name, std::string("must be ") + kDescriptions[static_cast<u8>(kind)]);
  }

  const Json& root_;
  std::vector<Frame> frames_;
};

}  // namespace

Section fromJson(const Json& json) {
  Section section;
  Parser parser(json);
  visitSection(parser, section);
  return section;
}

std::string toJson(Section section) {
  Printer printer;
  visitSection(printer, section);
  return std::move(printer.json).finish();
}

}  // namespace whittle::facts
