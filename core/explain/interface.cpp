#include "explain/interface.h"

#include <ranges>

#include "wasm/labels.h"
#include "wasm/text.h"

namespace whittle {
namespace {

using namespace wasm;

void writeSignature(JsonWriter& json, const DefinedType& signature) {
  const auto writeType = [&](ValType type) { json.writeString(toText(type)); };
  json.writeKey("params").writeArray(signature.params, writeType);
  json.writeKey("results").writeArray(signature.results, writeType);
}

void writeLimits(JsonWriter& json, const Limits& limits) {
  // JavaScript numbers are exact only up to 2^53, which exceeds any size that an engine can allocate.
  const auto clampToSafeInteger = [](u64 size) { return static_cast<i64>(std::min(size, makeLowMask(53))); };
  json.writeKey("address").writeString(toText(limits.getAddressType()));
  json.writeKey("minimum").writeNumber(clampToSafeInteger(limits.minimum));
  if (limits.maximum) json.writeKey("maximum").writeNumber(clampToSafeInteger(*limits.maximum));
}

void writeType(JsonWriter& json, const Module& module, Space space, u32 index) {
  switch (space) {
    case Space::Function: return writeSignature(json, module.getSignature(index));
    case Space::Table:
      json.writeKey("type").writeString(toText(module.tables[index].type));
      return writeLimits(json, module.tables[index].limits);
    case Space::Memory:
      json.writeKey("shared").writeBoolean(module.memories[index].isShared);
      return writeLimits(json, module.memories[index].limits);
    case Space::Global:
      json.writeKey("type").writeString(toText(module.globals[index].type));
      return json.writeKey("mutable").writeBoolean(module.globals[index].isMutable);
    default: return writeSignature(json, module.types[module.tags[index].type]);
  }
}

}  // namespace

std::string_view getKindName(Space space) { return space == Space::Function ? "function" : getKeyword(space); }

void writeInterface(JsonWriter& json, const Module& module, const RetentionGraph& retention) {
  json.writeKey("imports").writeObjects(collectImports(module), [&](const ImportEntry& entry) {
    json.writeKey("module").writeString(entry.import->module);
    json.writeKey("name").writeString(entry.import->field);
    json.writeKey("kind").writeString(getKindName(entry.space));
    writeType(json, module, entry.space, entry.index);
  });
  json.writeKey("exports").writeObjects(std::views::iota(0U, count(module.exports)), [&](u32 index) {
    json.writeKey("name").writeString(module.exports[index].name);
    json.writeKey("kind").writeString(getKindName(module.exports[index].space));
    json.writeKey("index").writeNumber(module.exports[index].index);
    json.writeKey("retainedSize").writeNumber(retention.getRetainedSize(RetentionGraph::getExportNode(index)));
  });
  const auto isFunction = [](const Export& exported) { return exported.space == Space::Function; };
  json.writeKey("exportedFunctions")
      .writeObjects(module.exports | std::views::filter(isFunction), [&](const Export& exported) {
        json.writeKey("name").writeString(exported.name);
        writeSignature(json, module.getSignature(exported.index));
      });
}

}  // namespace whittle
