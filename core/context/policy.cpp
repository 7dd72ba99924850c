#include "context/policy.h"

#include <algorithm>

#include "context/pass_timer.h"
#include "support/error.h"
#include "support/json.h"

namespace whittle {
namespace {

using Names = std::span<const std::string_view>;

std::string formatNames(const auto& names) {
  std::string list;
  for (const std::string_view name : names) list += (list.empty() ? "" : ", ") + quoteJson(name);
  return list;
}

/// A JSON value of the policy, with its path for error messages.
struct Setting {
  [[noreturn]] void rejectValue(const std::string& expected) const {
    const auto* text = json.as<std::string>();
    throw Error(ErrorCode::Policy,
                name + " must be " + expected + (text != nullptr ? ", not " + quoteJson(*text) : std::string()));
  }

  template <typename Kind>
  const Kind& expectType(const std::string& description) const {
    const Kind* value = json.as<Kind>();
    if (value == nullptr) rejectValue(description);
    return *value;
  }

  bool asBool() const { return expectType<bool>("true or false"); }
  u32 asIndex() const {
    const double number = expectType<double>("an index");
    if (!(number >= 0 && number < kNone) || number != static_cast<u32>(number)) rejectValue("an index");
    return static_cast<u32>(number);
  }
  const std::string& asString() const { return expectType<std::string>("a string"); }

  /// Returns the enumerator at the value's index in `names`.
  template <typename Enum>
  Enum asEnum(Names names) const {
    const auto* value = json.as<std::string>();
    const auto found = value == nullptr ? names.end() : std::ranges::find(names, *value);
    if (found == names.end()) rejectValue("one of " + formatNames(names));
    return static_cast<Enum>(found - names.begin());
  }

  template <typename Enum>
  Flags<Enum> asFlags(Names names) const {
    Flags<Enum> flags;
    for (const Json& item : expectType<Json::Array>("a list of any of " + formatNames(names)))
      flags |= Setting{"each item of " + name, item}.asEnum<Enum>(names);
    return flags;
  }

  std::vector<std::string> asStrings() const {
    std::vector<std::string> strings;
    for (const Json& item : expectType<Json::Array>("a list of strings"))
      strings.push_back(Setting{"each item of " + name, item}.asString());
    return strings;
  }

  std::string name;
  const Json& json;
};

template <typename Record>
struct Field {
  std::string_view name;
  void (*read)(Record&, const Setting&);
};

template <typename Record>
Record readRecord(const Setting& setting, std::span<const Field<Record>> fields) {
  std::vector<std::string_view> names;
  for (const Field<Record>& field : fields) names.push_back(field.name);
  Record record;
  for (const auto& [key, value] : setting.expectType<Json::Object>("an object with the fields " + formatNames(names))) {
    const auto field = std::ranges::find(fields, key, &Field<Record>::name);
    if (field == fields.end())
      throw Error(ErrorCode::Policy,
                  setting.name + " has no field " + quoteJson(key) + "; the valid fields are " + formatNames(names));
    field->read(record, {setting.name + "." + key, value});
  }
  return record;
}

constexpr auto kRefCountFields = std::to_array<Field<RefCountNames>>({
    {"retain", [](auto& names, auto& value) { names.retain = value.asString(); }},
    {"release", [](auto& names, auto& value) { names.release = value.asString(); }},
    {"releaseShared", [](auto& names, auto& value) { names.releaseShared = value.asString(); }},
});

RefCountNames readRefCounts(const Setting& setting) {
  auto names = readRecord<RefCountNames>(setting, kRefCountFields);
  if (names.retain.empty() || names.release.empty())
    setting.rejectValue(R"(an object that names "retain" and "release")");
  return names;
}

std::optional<std::string> readSymbolMap(const Setting& setting) {
  const bool* isRequested = setting.json.as<bool>();
  if (isRequested == nullptr)
    return setting.expectType<std::string>("true, false or the text of the input's symbol map");
  return *isRequested ? std::optional(std::string()) : std::nullopt;
}

std::vector<UnsupportedFeature> readTarget(const Setting& setting) {
  const auto& members = setting.expectType<Json::Object>("an object that maps unsupported features to explanations");
  std::vector<UnsupportedFeature> features;
  for (u32 index = 0; index < std::size(wasm::kFeatureNames); ++index)
    for (const auto& [name, explanation] : members)
      if (name == wasm::kFeatureNames[index])
        features.push_back({static_cast<wasm::Feature>(index), Setting{name, explanation}.asString()});
  return features;
}

void readDisabledIds(Policy& policy, const Setting& setting) {
  for (const std::string& id : setting.asStrings()) policy.passFilter.disableEntry(id);
}

auto readTimer(const Setting& setting) { return setting.asBool() ? std::make_shared<PassTimer>() : nullptr; }

constexpr std::string_view kDebugModes[] = {"strip", "names", "lines"};
constexpr std::string_view kLevels[] = {"O0", "O1", "O2", "O3", "Os", "Oz"};
constexpr std::string_view kOutlineModes[] = {"cheap", "all"};
constexpr std::string_view kFactsPolicies[] = {"ignore", "hints", "trust"};
constexpr std::string_view kReportModes[] = {"summary", "full"};
constexpr auto kLoweringNames = [] {
  std::array<std::string_view, kLowerings.size()> names;
  std::ranges::transform(kLowerings, names.begin(), &LoweringInfo::name);
  return names;
}();

constexpr auto kPolicyFields = std::to_array<Field<Policy>>({
    {"level", [](Policy& policy, const Setting& value) { policy.level = value.asEnum<Level>(kLevels); }},
    {"outline",
     [](Policy& policy, const Setting& value) { policy.outline = value.asEnum<OutlineMode>(kOutlineModes); }},
    {"facts", [](Policy& policy, const Setting& value) { policy.facts = value.asEnum<FactsPolicy>(kFactsPolicies); }},
    {"lower", [](Policy& policy, const Setting& value) { policy.lower = value.asFlags<Lowering>(kLoweringNames); }},
    {"target", [](Policy& policy, const Setting& value) { policy.target = readTarget(value); }},
    {"trapsNeverHappen", [](Policy& policy, const Setting& value) { policy.trapsNeverHappen = value.asBool(); }},
    {"closedWorld", [](Policy& policy, const Setting& value) { policy.closedWorld = value.asBool(); }},
    {"privateStack", [](Policy& policy, const Setting& value) { policy.privateStack = value.asBool(); }},
    {"refCounts", [](Policy& policy, const Setting& value) { policy.refCounts = readRefCounts(value); }},
    {"keepExports", [](Policy& policy, const Setting& value) { policy.keepExports = value.asStrings(); }},
    {"dropExports", [](Policy& policy, const Setting& value) { policy.dropExports = value.asStrings(); }},
    {"noInline", [](Policy& policy, const Setting& value) { policy.noInline = value.asStrings(); }},
    {"debug", [](Policy& policy, const Setting& value) { policy.debug = value.asEnum<DebugMode>(kDebugModes); }},
    {"debugFileURL", [](Policy& policy, const Setting& value) { policy.debugFileUrl = value.asString(); }},
    {"symbolMap", [](Policy& policy, const Setting& value) { policy.symbolMap = readSymbolMap(value); }},
    {"stripSections", [](Policy& policy, const Setting& value) { policy.stripSections = value.asStrings(); }},
    // The caller keeps the source map, and rewrites it using `Result::offsets`.
    {"sourceMap", [](Policy& policy, const Setting&) { policy.mapOffsets = true; }},
    {"sourceMapURL", [](Policy& policy, const Setting& value) { policy.sourceMapUrl = value.asString(); }},
    {"converge", [](Policy& policy, const Setting& value) { policy.converge = value.asBool(); }},
    {"disable", readDisabledIds},
    {"report", [](Policy& policy, const Setting& value) { policy.fullReport = value.asEnum<bool>(kReportModes); }},
    {"timePasses", [](Policy& policy, const Setting& value) { policy.timer = readTimer(value); }},
    {"trace", [](Policy& policy, const Setting& value) { policy.trace = value.asIndex(); }},
    {"debugCopy", [](Policy& policy, const Setting& value) { policy.debugCopy = value.asBool(); }},
});

}  // namespace

Policy readPolicy(const Json& json) {
  auto policy = readRecord<Policy>({"policy", json}, kPolicyFields);
  if (policy.sourceMapUrl && !policy.mapOffsets)
    throw Error(ErrorCode::Policy, "policy.sourceMapURL needs policy.sourceMap, the map to rewrite");
  if (policy.debugFileUrl && policy.debug == DebugMode::Strip)
    throw Error(ErrorCode::Policy, R"(policy.debugFileURL needs policy.debug to be "lines" or "names")");
  return policy;
}

}  // namespace whittle
