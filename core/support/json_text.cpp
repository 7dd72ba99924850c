// Native builds only: the engine receives JavaScript values, so it needs no JSON parser.
#include <nlohmann/json.hpp>

#include "support/error.h"
#include "support/json.h"

namespace whittle {
namespace {

Json convertJson(const nlohmann::json& parsed, u32 depth) {
  if (parsed.is_boolean()) return {parsed.get<bool>()};
  if (parsed.is_number()) return {parsed.get<double>()};
  if (parsed.is_string()) return {parsed.get<std::string>()};
  if (parsed.is_null() || depth == Json::kMaxDepth) return {};
  if (parsed.is_array()) {
    Json::Array items;
    for (const auto& item : parsed) items.push_back(convertJson(item, depth + 1));
    return {std::move(items)};
  }
  Json::Object members;
  for (const auto& [key, value] : parsed.items()) members.push_back({key, convertJson(value, depth + 1)});
  return {std::move(members)};
}

}  // namespace

Json parseJson(std::string_view text) {
  try {
    return convertJson(nlohmann::json::parse(text), 0);
  } catch (const nlohmann::json::exception& error) {
    throw Error(ErrorCode::Usage, std::string("expected JSON: ") + error.what());
  }
}

}  // namespace whittle
