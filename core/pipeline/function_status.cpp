#include "pipeline/function_status.h"

#include "support/json.h"
#include "support/sort.h"
#include "wasm/framing.h"
#include "wasm/labels.h"

namespace whittle {
namespace {

/// Returns the bodies in `file`, indexed by function. An import has an empty body.
std::vector<ByteView> readBodies(ByteView file, u32 functionCount) {
  std::vector<ByteView> bodies = wasm::readFunctionBodies(file);
  bodies.insert(bodies.begin(), functionCount - bodies.size(), ByteView());
  return bodies;
}

}  // namespace

void FunctionStatusTable::recordInput(const wasm::Module& module, ByteView bytes) {
  inputCount_ = count(module.functions);
  const std::vector<ByteView> bodies = readBodies(bytes, count(module.functions));
  for (u32 index = 0; index < bodies.size(); ++index) {
    const wasm::Function& function = module.functions[index];
    entries_.push_back({.name = function.name.empty() && function.import ? function.import->field : function.name,
                        .label = getLabel(module, wasm::Space::Function, index),
                        .isImport = function.import.has_value(),
                        .inputOffset = function.import ? kNone : static_cast<u32>(bodies[index].data() - bytes.data()),
                        .inputSize = count(bodies[index])});
  }
  for (const wasm::Export& exported : module.exports)
    if (exported.space == wasm::Space::Function && entries_[exported.index].name.empty())
      entries_[exported.index].name = exported.name;
}

void FunctionStatusTable::recordOutput(const wasm::Module& module, ByteView bytes) {
  if (empty()) return;
  entries_.resize(module.nextIds[wasm::Space::Function]);
  for (Entry& entry : entries_) std::tie(entry.outputIndex, entry.outputSize) = std::pair(kNone, 0U);
  const std::vector<ByteView> bodies = readBodies(bytes, count(module.functions));
  for (u32 index = 0; index < bodies.size(); ++index) {
    const wasm::Function& function = module.functions[index];
    Entry& entry = entries_[function.id];
    if (function.isAdded)
      std::tie(entry.name, entry.label) = std::pair(function.name, getLabel(module, wasm::Space::Function, index));
    entry.outputIndex = index;
    entry.outputSize = count(bodies[index]);
  }
}

void FunctionStatusTable::recordTransfers(const RemarkLog& remarks) {
  // An added function is listed if it is in the output, or is the target of a listed function's transfer.
  const auto addToReport = [&](u32 id) {
    if (entries_[id].reportIndex == kNone) {
      entries_[id].reportIndex = count(reportedIds_);
      reportedIds_.push_back(id);
    }
    return entries_[id].reportIndex;
  };
  for (u32 id = 0; id < entries_.size(); ++id)
    if (id < inputCount_ || entries_[id].outputIndex != kNone) addToReport(id);
  for (const RemarkChunk& chunk : remarks.getChunks()) {
    for (const auto [kind, function, target] : chunk.transfers) {
      Entry& entry = entries_[function];
      if (entry.reportIndex == kNone) continue;
      const u32 reportIndex = addToReport(target);
      if (kind == CodeTransfer::Kind::Inlined) {
        entry.inlinedInto.push_back(reportIndex);
      } else {
        entry.mergedInto = reportIndex;
      }
    }
  }
  for (Entry& entry : entries_) sortUnique(entry.inlinedInto);
}

bool FunctionStatusTable::isCodeDiscarded(u32 id) const {
  const Entry& entry = entries_[id];
  return entry.inlinedInto.empty() && (entry.outputIndex == kNone || entry.mergedInto != kNone);
}

void FunctionStatusTable::writeJson(JsonWriter& json) const {
  const auto writeOptionalNumber = [&](std::string_view key, u32 number) {
    if (number != kNone) json.writeKey(key).writeNumber(number);
  };
  json.writeObjects(reportedIds_, [&](u32 id) {
    const Entry& entry = entries_[id];
    std::string_view status = entry.inlinedInto.empty() ? "removed" : "inlined";
    if (entry.outputIndex != kNone) status = id < inputCount_ ? "kept" : "added";
    if (!entry.name.empty()) json.writeKey("name").writeString(entry.name);
    json.writeKey("label").writeString(entry.label.empty() ? "added." + std::to_string(id) : entry.label);
    json.writeKey("fate").writeString(entry.mergedInto != kNone ? "merged" : status);
    if (entry.isImport) json.writeKey("imported").writeBoolean(true);
    writeOptionalNumber("inputOffset", entry.inputOffset);
    json.writeKey("inputSize").writeNumber(entry.inputSize);
    writeOptionalNumber("outputIndex", entry.outputIndex);
    json.writeKey("outputSize").writeNumber(entry.outputSize);
    writeOptionalNumber("mergedInto", entry.mergedInto);
    json.writeKey("inlinedInto").writeArray(entry.inlinedInto, [&](u32 target) { json.writeNumber(target); });
  });
}

}  // namespace whittle
