#include "pipeline/run_pipeline.h"

#include <memory>
#include <utility>

#include "context/pass_timer.h"
#include "passes/annotations.h"
#include "passes/function/passes.h"
#include "passes/module/passes.h"
#include "pipeline/custom_sections.h"
#include "pipeline/extensions.h"
#include "pipeline/pass_manager.h"
#include "pipeline/size_guard.h"
#include "pipeline/symbol_map.h"
#include "support/error.h"
#include "wasm/labels.h"
#include "wasm/reader.h"

namespace whittle {
namespace {

using passes::Compilation;

constexpr u32 kMaxConvergeRounds = 10;

void checkTrace(const wasm::Module& module, u32 function) {
  if (function != kNone && (function >= module.functions.size() || module.functions[function].import))
    throw Error(ErrorCode::Policy,
                "policy.trace is " + std::to_string(function) + ", and the module defines no function of that index");
}

wasm::Module readInput(ByteView input, const Policy& policy) {
  const PassTimer::Scope timing(policy.timer.get(), "read");
  return wasm::readModule(input);
}

/// Applies the level-independent parts of the policy to a newly read module.
LoweredOperations prepareModule(Compilation& compilation) {
  wasm::Module& module = compilation.module;
  const Policy& policy = compilation.policy;
  passes::checkExportNames(module, policy);
  passes::applyNoInline(compilation);
  passes::markStackPointer(module, policy, compilation.remarks);
  // Exports are dropped first, because lowering has fewer constraints on private entities.
  PassManager(compilation, "input").runNode(passes::kKeepExports);
  const PassTimer::Scope timing(policy.timer.get(), "lower");
  return lowerOperations(module, policy, compilation.remarks,
                         policy.lower.has(kFeatureLowerings) ? getExtensions().lowerFeatures : nullptr);
}

/// Leaves `result` unchanged if it throws.
void writeSecondaryOutputs(const Compilation& compilation, Result& result) {
  std::vector<Output> outputs;
  outputs.reserve(compilation.secondaryModules.size());
  for (const wasm::Module& module : compilation.secondaryModules)
    outputs.push_back(writeOutput(module, compilation.policy));
  std::ranges::move(outputs, std::back_inserter(result.secondaryOutputs));
}

/// Reruns the pipeline while the output shrinks. A round that does not shrink it is discarded with its remarks.
void runUntilConverged(ModuleContext& context, passes::Annotations& annotations, Result& result) try {
  annotations.facts.clearAssertions();
  annotations.refCountFunctions.reset();
  for (u32 round = 1; round < kMaxConvergeRounds; ++round) {
    RemarkLog remarks = context.remarks.forkLog();
    // The round count is unknown, so each round gets half of the remaining progress range.
    const auto onProgress = [&](double fraction) {
      context.progress.reportFraction(1 - (2 - fraction) / (2 << round));
    };
    Progress progress(onProgress);
    Compilation compilation{{context.module, context.policy, remarks, progress}, annotations};
    PassManager(compilation).runNode(kOptimizationPipeline);
    Output output = writeOutput(context.module, context.policy);
    if (!isSmaller(output.bytes, result.bytes, context.policy.getParameters().sizeGoal)) return;
    writeSecondaryOutputs(compilation, result);
    static_cast<Output&>(result) = std::move(output);
    context.remarks.resetKeptGuards();
    context.remarks.mergeLog(std::move(remarks));
    result.report.functions.recordOutput(context.module, result.bytes);
  }
} catch (const OutputLimitExceeded&) {
  return;
}

}  // namespace

Result runPipeline(ByteView input, const Policy& policy, Progress& jobProgress, const Pipeline& pipeline) {
  Result result{.report = Report(policy)};
  Report& report = result.report;
  wasm::Module module = readInput(input, policy);
  checkTrace(module, policy.trace);
  if (policy.symbolMap) readSymbolMap(*policy.symbolMap, module, report.remarks);
  if (policy.fullReport || policy.debugCopy || policy.symbolMap || policy.trace != kNone)
    module.labels = std::make_shared<wasm::Labels>(module, input);
  if (policy.debugCopy || policy.mapOffsets || policy.debug == DebugMode::Lines)
    module.origins = std::make_shared<wasm::Origins>();
  report.inputSize = count(input);
  report.features = module.features | module.encodingFeatures;
  if (policy.fullReport) report.functions.recordInput(module, input);
  passes::Annotations annotations(input, module, policy);
  dropCustomSections(module, policy, report);

  const bool converges = policy.converge && policy.getParameters().effort != Effort::None;
  const auto onProgress = [&](double fraction) { jobProgress.reportFraction(converges ? fraction / 2 : fraction); };
  Progress progress(onProgress);
  Compilation compilation{{module, policy, report.remarks, progress}, annotations};
  report.lowered = prepareModule(compilation);
  PassManager manager(compilation, "lower");
  manager.runNode(kAnnotationPipeline);
  manager.runNode(pipeline);
  static_cast<Output&>(result) = writeOutput(module, policy);
  writeSecondaryOutputs(compilation, result);
  report.functions.recordOutput(module, result.bytes);
  if (ModuleContext context{module, policy, report.remarks, jobProgress}; converges)
    runUntilConverged(context, annotations, result);

  report.outputSize = count(result.bytes);
  report.functions.recordTransfers(report.remarks);
  report.remarks.eraseRemarks([&](u32 id) { return report.functions.isCodeDiscarded(id); });
  report.remarks.mapFunctions([&](u32 id) { return report.functions.getReportIndex(id); });
  if (policy.debugCopy)
    report.remarks.addInlineStacks([&](u32 origin) { return module.origins->collectInlineStack(origin); });
  report.remarks.mapOffsets([&](u32 origin) { return module.getInputOffset(origin); });
  report.facts = annotations.facts.statuses.computeTotals();
  for (const facts::Totals::Rejection& rejection : report.facts.rejections)
    if (policy.facts != FactsPolicy::Ignore && rejection.reason <= facts::Reason::IndexOutOfRange)
      report.remarks.warn(rejection.message);
  return result;
}

}  // namespace whittle
