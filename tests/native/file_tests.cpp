// Optimizes each cases/AREA/NAME.wat under its directives (docs/testing.md), and compares the output with NAME.out.wat.
#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <list>
#include <sstream>

#include "pipeline/required_passes.h"
#include "pipeline/run_pipeline.h"
#include "support/json.h"
#include "testing/cases.h"
#include "wasm/reader.h"
#include "wasm/text.h"

namespace whittle::testing {
namespace {

std::string getDirective(const std::string& text, const std::string& key) {
  const std::string prefix = ";; " + key + ": ";
  const std::size_t found = text.find(prefix);
  if (found == std::string::npos) return {};
  const std::size_t start = found + prefix.size();
  return text.substr(start, text.find('\n', start) - start);
}

/// Returns the passes and rules that the directive `key` lists in `text`.
std::vector<const RegistryEntry*> parseEntryList(const std::string& text, const std::string& key) {
  std::vector<const RegistryEntry*> entries;
  std::istringstream ids(getDirective(text, key));
  for (std::string id; ids >> id;) {
    const auto entry = std::ranges::find(getRegistry(), id, &RegistryEntry::id);
    if (entry == getRegistry().end()) FAIL(id << " is not a pass or rule id");
    entries.push_back(*entry);
  }
  return entries;
}

Policy createPolicy(const std::string& text) {
  const std::string json = getDirective(text, "policy");
  Policy policy = readPolicy(parseJson(json.empty() ? "{}" : json));
  policy.debug = json.contains("\"strip\"") ? DebugMode::Strip : DebugMode::Names;
  policy.fullReport = true;
  const std::vector<const RegistryEntry*> only = parseEntryList(text, "only");
  for (const RegistryEntry* entry : getRegistry()) {
    const bool isExcluded =
        !only.empty() && entry->pass == nullptr && entry->id != "rebuild" && !std::ranges::contains(only, entry);
    if (isExcluded || entry->id == "size-guard") policy.passFilter.disableEntry(*entry);
  }
  return policy;
}

/// Runs exactly the passes in `entries`, in order, with a separate SSA round trip for each function or program pass.
Result runPasses(const std::string& text, std::span<const RegistryEntry* const> entries) {
  using namespace passes;
  std::list<std::vector<Pipeline>> storage;
  const auto createNode = [&](Pipeline::Kind kind, std::vector<Pipeline> children) {
    return Pipeline(kind, storage.emplace_back(std::move(children)));
  };
  const auto createRoundTrip = [&](const Pipeline& body) {
    return createNode(Pipeline::Kind::InSsaForm, {bottomUp<kLift, kDiscardStackCode, kCompactAndSummarize>, body,
                                                  eachFunction<kPrepareCodegen, kGenerateCode>, kStubDroppedFunctions});
  };
  std::vector<Pipeline> steps;
  for (const RegistryEntry* entry : entries) {
    if (entry->pass != nullptr) FAIL(entry->id << " is a rewrite, not a pass");
    switch (const auto& pass = static_cast<const Pass&>(*entry); pass.kind) {
      case PassKind::Function:
        steps.push_back(createRoundTrip(createNode(Pipeline::Kind::EachFunction, {pass})));
        break;
      case PassKind::Module: steps.emplace_back(pass); break;
      case PassKind::Program:
        steps.push_back(createRoundTrip(createNode(Pipeline::Kind::Interprocedural, {kUpdateCallGraph, pass})));
        break;
      case PassKind::Group: FAIL(entry->id << " has several phases; name it in the header `only`");
    }
  }
  Progress progress;
  return runPipeline(loadWat(text), createPolicy(text), progress, {Pipeline::Kind::Sequence, steps});
}

Result runCase(const std::string& text) {
  const std::vector<const RegistryEntry*> passes = parseEntryList(text, "passes");
  return passes.empty() ? optimize(loadWat(text), createPolicy(text)) : runPasses(text, passes);
}

bool wasApplied(const RemarkLog& remarks, const RegistryEntry* entry) {
  return std::ranges::any_of(getRegistry(), [&](const RegistryEntry* rewrite) {
    return remarks.getCounter(*rewrite).count > 0 && (rewrite == entry || rewrite->pass == entry);
  });
}

}  // namespace

TEST_CASE("files", "[files]") {
  for (const std::string& name : listCaseNames()) {
    DYNAMIC_SECTION(name) {
      const std::string text = readCaseText(name);
      const Result result = runCase(text);
      for (const RegistryEntry* entry : parseEntryList(text, "applies")) {
        INFO(entry->id);
        CHECK(wasApplied(result.report.remarks, entry));
      }
      for (const RegistryEntry* entry : parseEntryList(text, "avoids")) {
        INFO(entry->id);
        CHECK_FALSE(wasApplied(result.report.remarks, entry));
      }
      checkSnapshot(name, wasm::toText(wasm::readModule(result.bytes)));
    }
  }
}

}  // namespace whittle::testing
