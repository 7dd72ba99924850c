#include "values.h"

#include <new>

#include "pipeline/file.h"
#include "support/error.h"

namespace whittle::web {
namespace {

const char* getErrorCodeName(ErrorCode code) {
  switch (code) {
    case ErrorCode::WrongFile: return "wrong-file";
    case ErrorCode::Malformed: return "malformed";
    case ErrorCode::Invalid: return "invalid";
    case ErrorCode::Unsupported: return "unsupported";
    case ErrorCode::Limit: return "limit";
    case ErrorCode::Policy: return "policy";
    case ErrorCode::Target: return "target";
    case ErrorCode::Usage: return "usage";
    case ErrorCode::Internal: break;
  }
  return "internal";
}

val createError(const char* code, const std::string& message) {
  val error = val::object();
  error.set("code", code);
  error.set("message", message);
  return error;
}

val createError(const Error& cause) {
  val error = createError(getErrorCodeName(cause.code), cause.message);
  if (cause.offset != kNone) error.set("offset", cause.offset);
  if (cause.function != kNone) error.set("function", cause.function);
  if (cause.instruction != kNone) error.set("instruction", cause.instruction);
  return error;
}

u32 getLength(const val& array) { return array["length"].as<u32>(); }

/// Returns whether `value` is a plain object. A `Map`, `Set` or `Promise` has no keys and would convert to `{}`.
bool isRecord(const val& value) {
  return val::global("Object")["prototype"]["toString"].call<std::string>("call", value) == "[object Object]";
}

}  // namespace

InputFile::InputFile(const val& array) {
  const auto size = static_cast<u64>(array["length"].as<double>());
  checkFileSize(size);
  size_ = static_cast<size_t>(size);
  storage_ = std::make_unique_for_overwrite<u8[]>(size_);
  val(emscripten::typed_memory_view(size_, storage_.get())).call<void>("set", array);
}

val toUtf8Array(std::string_view text) {
  return toTypedArray(std::span(reinterpret_cast<const u8*>(text.data()), text.size()));
}

Json toJson(const val& value, u32 depth) {
  if (value.isTrue() || value.isFalse()) return {value.isTrue()};
  if (value.isNumber()) return {value.as<double>()};
  if (value.isString()) return {value.as<std::string>()};
  if (depth == Json::kMaxDepth) return {};
  if (value.isArray()) {
    Json::Array items(getLength(value));
    for (u32 i = 0; i < items.size(); ++i) items[i] = toJson(value[i], depth + 1);
    return {std::move(items)};
  }
  if (!isRecord(value)) return {};
  Json::Object members;
  const val keys = val::global("Object").call<val>("keys", value);
  for (u32 i = 0; i < getLength(keys); ++i) {
    const val member = value[keys[i]];
    if (!member.isUndefined()) members.push_back({keys[i].as<std::string>(), toJson(member, depth + 1)});
  }
  return {std::move(members)};
}

val captureResult(FunctionRef<val()> compute) {
  val result = val::object();
  try {
    result.set("value", compute());
  } catch (const Error& error) {
    result.set("error", createError(error));
  } catch (const std::bad_alloc&) {
    result.set("error", createError("out-of-memory", "the engine ran out of memory"));
  } catch (const std::exception& error) {
    result.set("error", createError("internal", error.what()));
  }
  return result;
}

}  // namespace whittle::web
