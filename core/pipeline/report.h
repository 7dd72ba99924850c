// The optimization report that the API returns.
#pragma once

#include <string>
#include <vector>

#include "context/remark_log.h"
#include "facts/fact_status.h"
#include "lower/lowered.h"
#include "pipeline/function_status.h"
#include "support/json.h"
#include "wasm/features.h"

namespace whittle {

struct DroppedSection {
  std::string name;
  u32 size = 0;
  std::string reason;
};

struct Report {
  explicit Report(const Policy& policy) : remarks(policy.fullReport), timer(policy.timer) {
    for (const std::string& warning : policy.passFilter.warnings) remarks.warn(warning);
  }

  /// Merges `other`, the report of a component's module at offset `base`, except for the input and output sizes.
  void mergeReport(Report other, u32 base);

  u32 inputSize = 0;
  u32 outputSize = 0;
  wasm::Features features;
  RemarkLog remarks;
  std::shared_ptr<const PassTimer> timer;
  LoweredOperations lowered;
  FunctionStatusTable functions;
  facts::Totals facts;
  std::vector<DroppedSection> droppedSections;
};

/// Serializes `report`. With a `sink`, returns only the text that was not flushed to it.
std::string toJson(const Report& report, JsonWriter::Sink sink = {});
/// Writes the names of `features` as a JSON array.
void writeFeatures(JsonWriter& json, wasm::Features features);
void writeStrings(JsonWriter& json, const auto& strings) {
  json.writeArray(strings, [&](std::string_view text) { json.writeString(text); });
}

}  // namespace whittle
