// The pass order, defined bottom-up: the module pipeline contains the interprocedural SSA pipeline, which contains the
// function pipelines. context/levels.h defines the parameters of each level.
#include "pipeline/pipeline.h"

#include "codegen/generate.h"
#include "passes/annotations.h"
#include "passes/closed_world/passes.h"
#include "passes/facts/passes.h"
#include "passes/function/passes.h"
#include "passes/module/passes.h"
#include "passes/program/passes.h"
#include "passes/ref_counts/passes.h"
#include "pipeline/pass_manager.h"
#include "pipeline/required_passes.h"

namespace whittle {

const Pass kRebuild{{"rebuild", "Converts each function to SSA form and back. All but the module passes require it."}};

namespace {

using namespace passes;

constexpr u8 kMaxFunctionRounds = 2;

// ---- Queries

u32 hasFullEffort(const QueryScope& scope) { return scope.policy.getParameters().effort == Effort::Full; }
u32 hasNoEffort(const QueryScope& scope) { return scope.policy.getParameters().effort == Effort::None; }
u32 shouldMinimizeSize(const QueryScope& scope) { return scope.policy.getCostModel().objective == Objective::Size; }
u32 targetsDownload(const QueryScope& scope) { return scope.policy.getCostModel().objective == Objective::Download; }
u32 getTailRoundCount(const QueryScope& scope) { return scope.policy.getParameters().tailMergeRounds; }
u32 hasExportFilter(const QueryScope& scope) { return scope.policy.hasExportFilter(); }
u32 isClosedWorld(const QueryScope& scope) { return scope.policy.closedWorld; }
u32 allowsRebuild(const QueryScope& scope) { return scope.policy.isEnabled(kRebuild); }
u32 usesGc(const QueryScope& scope) { return scope.compilation.module.features.has(wasm::Feature::Gc); }
u32 hasPrivateTypes(const QueryScope& scope) { return scope.compilation.privateTypes.size > 0; }
u32 hasAnnotations(const QueryScope& scope) { return !scope.compilation.annotations.isEmpty(); }
u32 hasAnyFacts(const QueryScope& scope) { return !scope.compilation.annotations.facts.isEmpty(); }
u32 hasApplicableFacts(const QueryScope& scope) {
  return hasFacts(*scope.function, scope.compilation.annotations.facts);
}
u32 isDirty(const QueryScope& scope) { return scope.compilation.getProgram()[scope.function->index].isDirty; }

/// SSA form uses far more memory than stack code, so codegen runs early if no interprocedural pass needs the function.
u32 canFinalizeEarly(const QueryScope& scope) {
  if (hasAnnotations(scope)) return false;
  return !hasFullEffort(scope) ||
         (!usesGc(scope) && scope.compilation.getProgram().canFinalizeEarly(scope.function->index));
}

// clang-format off
// ---- Function pipelines

constexpr Pipeline kRemoveDeadCode = sequence<kDeadCode, kTidyBlocks>;
constexpr Pipeline kCodegenPipeline = sequence<kPrepareCodegen, kGenerateCode>;

/// One simplification round, after which a function's summary has an accurate size, effects and calls.
constexpr Pipeline kCleanUp = sequence<
    kSimplify, kTrapPaths, kRedundantTries, kRemoveDeadCode,
    ifChanged<kStackSlots, kRemoveDeadCode, kSimplify, kRemoveDeadCode>>;

constexpr Pipeline kOptimizeFunction = when<hasFullEffort,
    ifChanged<sequence<kPropagateConstants, kStackSlots, kLocalObjects>, kMarkDirty>,
    kDemandedBits,
    repeatWhile<isDirty, kMaxFunctionRounds,
        when<isDirty, kSimplify, kTrapPaths, kRedundantTries, kMarkClean>,
        kInitialFields, kDeadStores, kRemoveDeadCode,
        ifChanged<sequence<kThreadJumps, kLocalObjects>, kMarkDirty, kRemoveDeadCode>,
        ifChanged<sequence<kFormSelects, kHoist>, kTidyBlocks>>,
    ifChanged<kDeadLoops, kRemoveDeadCode>,
    kRelaxGuards,
    repeatWhileChanged<getTailRoundCount, ifChanged<kMergeTails, kTidyBlocks>>,
    ifChanged<kFormSelects, kTidyBlocks>,
    kDeadCode, kSink>;

constexpr Pipeline kApplyFacts = sequence<
    kTidyBlocks, kFoldWithFacts, kSimplifyWithFacts, kFoldWithFacts, kAttributeDeadCode, kRemoveDeadCode>;

constexpr Pipeline kLiftWithFacts = sequence<
    kLift, when<hasAnyFacts, kLinkFacts, when<hasApplicableFacts, kApplyFacts>, kApplyHints>>;

// ---- Interprocedural pipelines

/// The savings are attributed to `inline`, because inlining removes a function's last call.
constexpr Pipeline kDropUncalledFunctions = sequence<kUpdateCallGraph, attributeSavings(kInline)>;

constexpr Pipeline kResimplifyDirtyFunctions = sequence<
    eachFunction<when<isDirty, kPropagateConstants, kLocalObjects, kCleanUp>, kCompactAndSummarize>,
    kUpdateCallGraph>;

constexpr Pipeline kOptimizeCalls = sequence<
    kGlobals, kThroughCalls, kDeadArguments, kDropUncalledFunctions,
    bottomUp<ifChanged<kInlineCheapCalls, kCleanUp, kCompactAndSummarize>>, kDropUncalledFunctions,
    kInlineOnlyCalls>;

constexpr Pipeline kClosedWorldRound =
    ifChanged<kRefineClosedWorld, kResimplifyDirtyFunctions, attributeSavings(kClosedWorld)>;

/// The first round exposes unread fields, dead arguments and single-caller functions to the second. Without private
/// types, the second round saves too little to justify its compile time.
constexpr Pipeline kOptimizeClosedWorld =
    ifChanged<kClosedWorldRound, when<hasPrivateTypes, kOptimizeCalls, kResimplifyDirtyFunctions, kClosedWorldRound>>;

constexpr Pipeline kOptimizeProgram = sequence<
    // Callees are processed first, so that each function is simplified using their summaries.
    bottomUp<kLiftWithFacts, kDiscardStackCode, when<hasFullEffort, kInlineCheapCalls>, kCleanUp, kRefCounts,
             kCompactAndSummarize, when<canFinalizeEarly, kOptimizeFunction, kCodegenPipeline>>,
    kAllowRefCountInlining,
    beginPhase(38),
    when<hasFullEffort,
         interprocedural<kDropUncalledFunctions, when<usesGc, kOptimizeClosedWorld>, beginPhase(42), kOptimizeCalls>>,
    when<shouldMinimizeSize, beginPhase(70)>, unless<shouldMinimizeSize, beginPhase(88)>,
    eachFunction<when<hasApplicableFacts, kApplyFacts, kDropAssumptions, kMarkDirty>, kOptimizeFunction,
                 kCodegenPipeline>,
    kStubDroppedFunctions>;
// clang-format on

/// Replaces `kOptimizeProgram` at `O0`. A function's code and remarks are unchanged unless facts or `refCounts`
/// enable a rewrite in it.
Changes applyAnnotationsOnly(Compilation& compilation) {
  Program& program = compilation.getProgram();
  program.forEachBottomUp([&](ir::FunctionEditor& editor, u32 index) {
    RemarkLog trialLog = editor.remarks.forkLog();
    FunctionContext original(editor.withRemarks(trialLog), editor.function, compilation, index);
    PassManager(original).runNode(sequence<kLiftWithFacts, kTidyBlocks>);
    const bool hasFewerRefCounts = PassManager(original).runNode(sequence<kRefCounts, kCompactAndSummarize>);
    // Callers may still inline the original.
    ir::Function body = original.function;
    FunctionContext copy(original, body, compilation, index);
    PassManager manager(copy);
    manager.runNode(when<hasApplicableFacts, kApplyFacts>);
    if (!hasFewerRefCounts && trialLog.getTotal().factBasedCount == 0)
      return dropAssumptions(compilation.module.functions[index].code);
    manager.runNode(sequence<kDropAssumptions, kSimplify, kRemoveDeadCode, kRelaxGuards, kDeadCode, kCodegenPipeline>);
    editor.remarks.mergeLog(std::move(trialLog));
  });
  return {};
}

const ProgramPass kApplyAnnotationsOnly{makeRequiredPass("apply-annotations"), applyAnnotationsOnly};

// clang-format off
/// SSA passes can only estimate their savings, so the estimation error is attributed to code generation.
constexpr Pipeline kRebuildFunctions = when<allowsRebuild,
    when<hasFullEffort, kGatherPrivateTypes>,
    kUnpinAnnotated,
    inSsaForm<kApplyFunctionFacts, beginPhase(35), kDeferRefCountInlining,
              when<hasNoEffort, kApplyAnnotationsOnly>, unless<hasNoEffort, kOptimizeProgram>>,
    attributeSavings(codegen::kCodegen)>;

// ---- Module pipelines

constexpr Pipeline kMergeAndPack = sequence<kMergeIdentical, kMergeSimilar, kPackData, kPackElements>;

constexpr Pipeline kOptimizeModule = sequence<
    kRemoveUnused, kMergeIdentical,
    kRebuildFunctions,
    beginPhase(95),
    kRemoveUnused,
    when<hasFullEffort, kPackTypes>,
    when<isClosedWorld, kMergeAndPack, kRemoveUnused>, unless<isClosedWorld, ifChanged<kMergeAndPack, kRemoveUnused>>,
    kFoldGlobals,
    // Outlining runs late because other passes would undo it, but before constant sharing, whose use counts it reduces.
    when<shouldMinimizeSize, kOutline, kMergeIdentical, kShareConstants>,
    kOrderIndices,
    when<hasFullEffort, kPackTypes>,
    when<targetsDownload, kMatchLocals>>;

}  // namespace

constinit const Pipeline kAnnotationPipeline = when<allowsRebuild, kAttachFacts, kPinAnnotated>;

constinit const Pipeline kOptimizationPipeline = sequence<
    when<hasNoEffort, when<hasAnnotations, kRebuildFunctions>, beginPhase(95), when<hasExportFilter, kRemoveUnused>>,
    unless<hasNoEffort, kOptimizeModule>>;
// clang-format on

}  // namespace whittle
