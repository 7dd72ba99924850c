#include "explain/inspect.h"

#include <ranges>
#include <utility>

#include "explain/interface.h"
#include "lower/lower.h"
#include "pipeline/component.h"
#include "pipeline/file.h"
#include "pipeline/js_api_features.h"
#include "pipeline/wrong_file.h"
#include "support/json.h"
#include "wasm/framing.h"
#include "wasm/labels.h"
#include "wasm/reader.h"
#include "wasm/text.h"

namespace whittle {
namespace {

using wasm::Feature;

constexpr wasm::Features kJavaScriptBlockers{
    Feature::Simd,    Feature::RelaxedSimd,   Feature::Exceptions, Feature::Gc, Feature::LegacyExceptions,
    Feature::Threads, Feature::WideArithmetic};

constexpr auto kSectionNames =
    std::to_array<std::string_view>({"custom", "type", "import", "function", "table", "memory", "global", "export",
                                     "start", "element", "code", "data", "data count", "tag"});

struct FunctionSize {
  u32 index;
  std::string name;
  ByteView body;
  u32 retainedSize;
  u32 retainingExport;  ///< An index into the module's exports, or `kNone`.
  u32 retainer;         ///< An index into `retainers_`, or `kNone`.
};

/// A node on a retaining path. Paths share nodes, so the JavaScript side expands them from the parent indices.
struct Retainer {
  std::string_view kind;
  u32 index;
  std::string name;
  std::string identifier;  ///< As in disassembly. Empty for a function and for an unnamed segment.
  u32 retainer;            ///< The index of an earlier retainer, or `kNone`.
};

class Inspector {
 public:
  explicit Inspector(ByteView file) : file_(file), remarks_(policy_.fullReport) { json_.openBracket('{'); }

  void addModule(ByteView bytes) {
    if (wasm::isModule(bytes)) rejectIntermediateModule(bytes);
    wasm::Module module = wasm::readModule(bytes);
    modules_.push_back(bytes);
    features_ |= module.features | module.encodingFeatures;
    neededFeatures_ |= module.getRequiredFeatures() | findJsApiFeatures(module);
    for (const wasm::Frame& section : wasm::readFrames(bytes)) sections_.push_back(section);
    const std::vector<ByteView> bodies = wasm::readFunctionBodies(bytes);
    const RetentionGraph retention(module, bodies);
    addFunctions(module, bytes, bodies, retention);
    if (bytes.size() == file_.size()) writeInterface(json_, module, retention);
    // Lowering this private copy gives the exact set of lowerable operations.
    lowerable_.mergeOperations(lowerOperations(module, policy_, remarks_), 0);
  }

  std::string finishJson() && {
    if (wasm::isComponent(file_)) writeInterface(json_, {}, RetentionGraph({}, {}));
    json_.writeKey("size").writeNumber(count(file_));
    writeFeatures(json_.writeKey("features"), features_);
    writeFeatures(json_.writeKey("neededFeatures"), neededFeatures_);
    writeStrings(json_.writeKey("javascriptCaveats"), collectCaveats());
    lowerable_.writeJson(json_.writeKey("lowerable"));
    writeStrings(json_.writeKey("notLowerable"), remarks_.getWarnings());
    writeFeatures(json_.writeKey("javascriptBlockers"), features_ & kJavaScriptBlockers);
    json_.writeKey("modules").writeObjects(modules_, [&](ByteView module) { writeExtent(module); });
    json_.writeKey("sections").writeObjects(sections_, [&](const wasm::Frame& section) {
      const bool isCustom = section.id == wasm::Section::Custom;
      json_.writeKey("name").writeString(isCustom ? section.name : kSectionNames[std::to_underlying(section.id)]);
      json_.writeKey("custom").writeBoolean(isCustom);
      writeExtent(section.bytes);
    });
    json_.writeKey("functions").writeObjects(functions_, [&](const FunctionSize& function) {
      writeRetainerLink(function.index, function.name, function.retainer);
      writeExtent(function.body);
      json_.writeKey("retainedSize").writeNumber(function.retainedSize);
      if (function.retainingExport != kNone && !wasm::isComponent(file_))
        json_.writeKey("retainedByExport").writeNumber(function.retainingExport);
    });
    json_.writeKey("holders").writeObjects(retainers_, [&](const Retainer& retainer) {
      json_.writeKey("kind").writeString(retainer.kind);
      writeRetainerLink(retainer.index, retainer.name, retainer.retainer);
      if (!retainer.identifier.empty()) json_.writeKey("identifier").writeString(retainer.identifier);
    });
    json_.closeBracket('}');
    return std::move(json_).finish();
  }

 private:
  std::vector<std::string_view> collectCaveats() const {
    std::vector<std::string_view> caveats;
    if (features_.has(Feature::NontrappingConversion))
      caveats.emplace_back("lowering js leaves trunc_sat, which wasm2js mistranslates; lower nontrapping-fptoint too");
    if (neededFeatures_.has(Feature::BigIntIntegration))
      caveats.emplace_back("an import or an export has an i64, which wasm2js does not pass as a BigInt");
    return caveats;
  }

  void writeExtent(ByteView range) {
    json_.writeKey("offset").writeNumber(range.data() - file_.data());
    json_.writeKey("size").writeNumber(count(range));
  }

  void writeRetainerLink(u32 index, std::string_view name, u32 retainer) {
    if (index != kNone) json_.writeKey("index").writeNumber(index);
    if (!name.empty()) json_.writeKey("name").writeString(name);
    if (retainer != kNone) json_.writeKey("holder").writeNumber(retainer);
  }

  void addFunctions(const wasm::Module& module, ByteView bytes, std::span<const ByteView> bodies,
                    const RetentionGraph& retention) {
    const wasm::Labels labels(module, bytes);
    std::vector<std::string_view> exportNames(retention.getNodeCount());
    for (const wasm::Export& exported : module.exports | std::views::reverse)
      exportNames[retention.getNode(exported.space, exported.index)] = exported.name;
    const auto describeNode = [&](u32 node) -> Retainer {
      if (node == RetentionGraph::kStart) return {"start", kNone};
      const std::optional<wasm::Reference> entry = retention.findEntry(node);
      if (!entry) return {"export", kNone, module.exports[node - RetentionGraph::kFirstExport].name};
      const std::string_view name = module.getName(entry->space, entry->index);
      const std::string label =
          entry->space == wasm::Space::Function ? "" : labels.getLabel(module, entry->space, entry->index);
      return {getKindName(entry->space), entry->index,
              std::string(name.empty() ? exportNames[retention.getNode(entry->space, entry->index)] : name),
              label.empty() ? "" : wasm::formatIdentifier(label)};
    };

    std::vector<u32> retainerIndices(retention.getNodeCount(), kNone);
    const auto getRetainerIndex = [&](u32 node) {
      return retention.getRetainer(node) == kNone ? kNone : retainerIndices[retention.getRetainer(node)];
    };
    const u32 importCount = count(module.functions) - count(bodies);
    std::vector<u32> pending;
    for (u32 index = importCount; index < module.functions.size(); ++index) {
      const u32 node = retention.getNode(wasm::Space::Function, index);
      for (u32 ancestor = retention.getRetainer(node); ancestor != kNone && retainerIndices[ancestor] == kNone;
           ancestor = retention.getRetainer(ancestor))
        pending.push_back(ancestor);
      for (; !pending.empty(); pending.pop_back()) {
        retainerIndices[pending.back()] = count(retainers_);
        retainers_.push_back(describeNode(pending.back()));
        retainers_.back().retainer = getRetainerIndex(pending.back());
      }
      functions_.push_back({index, describeNode(node).name, bodies[index - importCount],
                            retention.getRetainedSize(node), retention.getRetainingExport(node),
                            getRetainerIndex(node)});
    }
  }

  ByteView file_;
  Policy policy_{
      .level = Level::O0,
      .lower = {Lowering::Js, Lowering::SignExtension, Lowering::NontrappingConversion, Lowering::BulkMemory}};
  RemarkLog remarks_;
  wasm::Features features_;
  wasm::Features neededFeatures_;
  LoweredOperations lowerable_;
  std::vector<wasm::Frame> sections_;
  std::vector<FunctionSize> functions_;
  std::vector<Retainer> retainers_;
  std::vector<ByteView> modules_;
  JsonWriter json_;
};

}  // namespace

std::string inspectFile(ByteView file) {
  checkFileSize(file.size());
  rejectNonWasmFile(file);
  Inspector inspector(file);
  if (wasm::isComponent(file)) {
    forEachCoreModule(file, [&](ByteView module) { inspector.addModule(module); });
  } else {
    inspector.addModule(file);
  }
  return std::move(inspector).finishJson();
}

}  // namespace whittle
