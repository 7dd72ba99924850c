#include "pipeline/report.h"

#include <algorithm>
#include <bit>
#include <ranges>

#include "context/pass_timer.h"
#include "support/buckets.h"

namespace whittle {
namespace {

void writePasses(JsonWriter& json, const RemarkLog& remarks) {
  std::vector<i64> counts(getRegistry().size());
  for (const RegistryEntry* entry : getRegistry())
    if (entry->pass != nullptr) counts[entry->pass->index] += remarks.getCounter(*entry).count;
  std::vector<const RegistryEntry*> passes = getRegistrySortedById();
  std::erase_if(passes, [](const RegistryEntry* entry) { return entry->pass != nullptr; });
  json.writeObjects(passes, [&](const RegistryEntry* pass) {
    json.writeKey("id").writeString(pass->id);
    json.writeKey("description").writeString(pass->description);
    json.writeKey("count").writeNumber(counts[pass->index]);
    if (remarks.isFull()) json.writeKey("bytesSaved").writeNumber(remarks.getCounter(*pass).saved);
  });
}

void writeSite(JsonWriter& json, const RemarkChunk& chunk, const RewriteSite& site) {
  site.location.writeMembers(json);
  json.writeKey("before").writeString(chunk.getBeforeText(site));
  json.writeKey("after").writeString(chunk.getAfterText(site));
  if (site.saved != 0) json.writeKey("bytesSaved").writeNumber(site.saved);
  if (site.otherFunction != kNone) json.writeKey("otherFunction").writeNumber(site.otherFunction);
  const auto writeOffsets = [&](std::string_view key, std::span<const u32> offsets) {
    if (!offsets.empty()) json.writeKey(key).writeArray(offsets, [&](u32 offset) { json.writeNumber(offset); });
  };
  const std::span<const u32> offsets = chunk.getOffsets(site);
  const auto separator = std::ranges::find(offsets, kNone);
  writeOffsets("otherOffsets", {offsets.begin(), separator});
  if (separator != offsets.end()) writeOffsets("inlinedAt", {separator + 1, offsets.end()});
}

void writeRewrites(JsonWriter& json, const RemarkLog& remarks) {
  using SiteRef = std::pair<const RemarkChunk*, const RewriteSite*>;
  const Buckets<SiteRef> sites(count(getRegistry()), [&](auto add) {
    for (const RemarkChunk& chunk : remarks.getChunks())
      for (const RewriteSite& site : chunk.sites) add(site.rewrite->index, SiteRef{&chunk, &site});
  });
  std::vector<const RegistryEntry*> applied = getRegistrySortedById();
  std::erase_if(applied, [&](const RegistryEntry* entry) { return remarks.getCounter(*entry).count == 0; });
  json.writeObjects(applied, [&](const RegistryEntry* rewrite) {
    json.writeKey("id").writeString(rewrite->id);
    json.writeKey("pass").writeString(rewrite->pass->id);
    json.writeKey("description").writeString(rewrite->description);
    json.writeKey("count").writeNumber(remarks.getCounter(*rewrite).count);
    if (rewrite->isBookkeeping) json.writeKey("bookkeeping").writeBoolean(true);
    if (!remarks.isFull()) return;
    json.writeKey("sites").writeObjects(sites[rewrite->index],
                                        [&](SiteRef siteRef) { writeSite(json, *siteRef.first, *siteRef.second); });
  });
}

void writeGuards(JsonWriter& json, const RemarkLog& remarks) {
  auto guards = remarks.getChunks() | std::views::transform(&RemarkChunk::guards) | std::views::join;
  json.writeObjects(guards, [&](const GuardRemark& guard) {
    guard.location.writeMembers(json);
    json.writeKey("checked").writeString(guard.checked);
    json.writeKey("needed").writeString(guard.needed);
    json.writeKey("outcome").writeString(guard.outcome);
    if (!guard.use.empty()) json.writeKey("use").writeString(guard.use);
    if (guard.useLocation.offset != kNone) json.writeKey("useOffset").writeNumber(guard.useLocation.offset);
    if (!guard.reason.empty()) json.writeKey("reason").writeString(guard.reason);
    if (!guard.outcomeIfTrapsNeverHappen.empty())
      json.writeKey("ifTrapsNeverHappen").writeString(guard.outcomeIfTrapsNeverHappen);
  });
}

void writeRetains(JsonWriter& json, const RemarkLog& remarks) {
  auto retains = remarks.getChunks() | std::views::transform(&RemarkChunk::retains) | std::views::join;
  json.writeObjects(retains, [&](const RetainRemark& retain) {
    retain.location.writeMembers(json);
    json.writeKey("call").writeString(retain.call);
    json.writeKey("reason").writeString(retain.reason);
    if (!retain.blocker.empty()) json.writeKey("obstacle").writeString(retain.blocker);
    if (retain.blockerLocation.offset != kNone)
      json.writeKey("obstacleOffset").writeNumber(retain.blockerLocation.offset);
  });
}

/// Returns the trace steps, omitting those that only renumbered locals.
std::vector<const TraceStep*> collectTraceSteps(const RemarkLog& remarks) {
  std::vector<const TraceStep*> steps;
  for (const RemarkChunk& chunk : remarks.getChunks())
    for (const TraceStep& step : chunk.steps)
      if (steps.empty() || !steps.back()->listing.isEqualIgnoringLocals(step.listing)) steps.push_back(&step);
  return steps;
}

}  // namespace

void writeFeatures(JsonWriter& json, wasm::Features features) {
  std::vector<std::string_view> names;
  for (u32 bits = features.toBits(); bits != 0; bits &= bits - 1)
    names.push_back(wasm::getFeatureName(static_cast<wasm::Feature>(std::countr_zero(bits))));
  writeStrings(json, names);
}

void Report::mergeReport(Report other, u32 base) {
  features |= other.features;
  // A component's report has no function table, so it cannot refer to an added function.
  other.remarks.mapFunctions([&](u32 index) { return index < other.functions.getInputCount() ? index : kNone; });
  remarks.mergeLog(std::move(other.remarks), base);
  lowered.mergeOperations(other.lowered, base);
  facts.mergeTotals(other.facts, base);
  droppedSections.insert(droppedSections.end(), other.droppedSections.begin(), other.droppedSections.end());
}

std::string toJson(const Report& report, JsonWriter::Sink sink) {
  JsonWriter json(sink);
  json.writeObject([&] {
    json.writeKey("inputSize").writeNumber(report.inputSize);
    json.writeKey("outputSize").writeNumber(report.outputSize);
    writeFeatures(json.writeKey("features"), report.features);
    writePasses(json.writeKey("passes"), report.remarks);
    writeRewrites(json.writeKey("rewrites"), report.remarks);
    report.lowered.writeJson(json.writeKey("lowered"));
    if (!report.functions.empty()) report.functions.writeJson(json.writeKey("functions"));
    if (const std::vector<const TraceStep*> steps = collectTraceSteps(report.remarks); !steps.empty()) {
      json.writeKey("steps").writeObjects(steps, [&](const TraceStep* step) {
        json.writeKey("pass").writeString(step->pass);
        step->listing.writeMembers(json);
      });
    }
    report.facts.writeJson(json.writeKey("facts"), report.remarks);
    if (report.remarks.isFull()) {
      writeGuards(json.writeKey("guards"), report.remarks);
      writeRetains(json.writeKey("retains"), report.remarks);
    }
    if (report.timer) report.timer->writeTimings(json.writeKey("timings"));
    json.writeKey("droppedSections").writeObjects(report.droppedSections, [&](const DroppedSection& section) {
      json.writeKey("name").writeString(section.name);
      json.writeKey("size").writeNumber(section.size);
      json.writeKey("reason").writeString(section.reason);
    });
    writeStrings(json.writeKey("warnings"), report.remarks.getWarnings());
  });
  return std::move(json).finish();
}

}  // namespace whittle
