// Interprocedural side-effect analysis (`effect-summaries`): a call has only the effects of its transitive callees.
//
//   x = load p; (call $writes_a_global); y = load p  =>  y is x
//
// Summaries are computed bottom-up. A callee that is imported or not yet summarized is assumed to have any effect.
#include "passes/program/program.h"

#include "support/error.h"
#include "support/parallel.h"
#include "wasm/module_builder.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Pass kEffectSummaries{
    {"effect-summaries", "Computes each function's side effects, so that its calls can be moved, reused or removed."}};

/// Minimum instruction count for parallel execution. A smaller batch finishes before a worker thread wakes.
constexpr u64 kMinParallelInsts = 200;
/// Even a tiny function uses 1 KB in SSA form. In a module with more functions than this, those with many call sites
/// are treated as escaping, which fixes their signatures and lets their callers be finalized early.
constexpr u32 kMaxSsaFunctions = 200'000;
constexpr u32 kMinFixedSignatureCalls = 8;

}  // namespace

Program::Program(const ModuleContext& context)
    : ModuleContext(context),
      hostAccess(module),
      callEffects(module.functions.size(), wasm::kCallEffects),
      entries_(module.functions.size()) {
  updateRoots();
  forEachInParallel(size(), [&](u32 function) {
    entries_[function].summary = Summary::computeSummary(module.functions[function].code);
    if (module.functions[function].constraints.has(wasm::Constraint::NoInlining))
      entries_[function].hints = InstFlag::NeverInline;
  });
  buildCallGraph();
  isLiveGlobal_ = findLiveGlobals();
  for (u32 function = 0; size() > kMaxSsaFunctions && function < size(); ++function)
    if (callGraph_.getCallCount(function) >= kMinFixedSignatureCalls) escapesOutsideCode_[function] = true;
}

std::vector<bool> Program::findLiveGlobals() const {
  std::vector<bool> isRead(module.globals.size());
  std::vector<bool> isModified(isRead.size());
  for (const Entry& entry : entries_) {
    for (const SymbolUse use : entry.summary.symbolUses) {
      if (use.kind == SymbolUse::GlobalRead) isRead[use.index] = true;
      if (use.kind == SymbolUse::GlobalWrite) isModified[use.index] = true;
    }
  }
  for (u32 global = 0; global < isRead.size(); ++global)
    isModified[global] = (isModified[global] && isRead[global]) || hostAccess.isPublic(wasm::Space::Global, global);
  return isModified;
}

bool Program::canFinalizeEarly(u32 function) const {
  const auto isStable = [&](SymbolUse use) {
    if (use.kind == SymbolUse::Call) return escapesOutsideCode_[use.index] || module.functions[use.index].import;
    return use.kind != SymbolUse::Reference && use.kind != SymbolUse::GlobalReset && isLiveGlobal_[use.index];
  };
  const Summary& summary = entries_[function].summary;
  // Inlining that increases size happens only for speed, or for constant arguments.
  const bool mayBeInlined =
      summary.growth <= 0 ||
      (callGraph_.getCallCount(function) > 0 &&
       (policy.getCostModel().objective == Objective::Speed || !module.getSignature(function).params.empty()));
  return escapesOutsideCode_[function] && !mayBeInlined && std::ranges::all_of(summary.symbolUses, isStable);
}

u32 Program::estimateWork(u32 function) const {
  return isLifted_ ? entries_[function].body.getValueCount() : count(module.functions[function].code.instructions);
}

void Program::runOnFunctions(std::span<const u32> functions, FunctionVisitor visit) {
  // Schedule the largest functions first for load balancing. Similar sizes keep their order for cache locality.
  const Buckets<u32> bySize(33, [&](auto add) {
    for (const u32 function : functions) add(std::countl_zero(estimateWork(function)), function);
  });
  const auto runItem = [&](RemarkLog& log, u32 item) {
    const u32 function = bySize.getItems()[item];
    const u32 work = estimateWork(function);
    FunctionEditor editor(getContext().withRemarks(log), entries_[function].body);
    visit(editor, function);
    progress.advanceWork(work);
  };
  u64 work = 0;
  for (const u32 function : functions) work += estimateWork(function);
  if (work >= kMinParallelInsts) return remarks.forEachInParallel(count(functions), runItem);
  for (u32 item = 0; item < functions.size(); ++item) runItem(remarks, item);
}

void Program::forEachBody(FunctionRef<bool(u32)> filter, FunctionVisitor visit) {
  std::vector<u32> functions;
  u64 work = 0;
  for (u32 function = 0; function < size(); ++function) {
    if (!hasBody(function) || (filter && !filter(function))) continue;
    functions.push_back(function);
    work += estimateWork(function);
  }
  progress.setTotalWork(work);
  runOnFunctions(functions, visit);
}

void Program::forEachBottomUp(FunctionVisitor visit) {
  u64 work = 0;
  for (u32 function = 0; function < size(); ++function) {
    entries_[function].isPublished = false;
    work += estimateWork(function);
  }
  progress.setTotalWork(work);
  const Buckets<u32> levels = callGraph_.computeLevels();
  std::vector<Effects> sccEffects(callGraph_.getSccCount());
  for (u32 level = 0; level < levels.getKeyCount(); ++level) {
    std::vector<u32> functions;
    std::ranges::copy_if(levels[level], std::back_inserter(functions),
                         [&](u32 function) { return estimateWork(function) > 0; });
    runOnFunctions(functions, visit);
    publishLevel(functions, sccEffects);
  }
  isLifted_ = true;
}

/// Publishes the functions in `level`. The members of an SCC share their effects, and recursion may diverge.
void Program::publishLevel(std::span<const u32> level, std::vector<Effects>& sccEffects) {
  for (const u32 function : level) {
    Entry& entry = entries_[function];
    Effects& effects = sccEffects[callGraph_.getScc(function)] |= entry.summary.localEffects;
    entry.isPublished = true;
    entry.isRecursive = false;
    for (const SymbolUse use : entry.summary.symbolUses) {
      if (use.kind != SymbolUse::Call) continue;
      const bool isSameScc = callGraph_.getScc(use.index) == callGraph_.getScc(function);
      // This traversal skips functions that an earlier one generated, so `sccEffects` does not include their effects.
      const bool isOutside = !isSameScc || (isLifted_ && entries_[use.index].isGenerated);
      if (isSameScc) effects |= Effect::Diverges;
      if (isOutside) effects |= callEffects[use.index];
      entry.isRecursive = entry.isRecursive || isSameScc;
    }
  }
  if (!policy.isEnabled(kEffectSummaries)) return;
  for (const u32 function : level)
    callEffects[function] = sccEffects[callGraph_.getScc(function)] & entries_[function].effectBound;
}

u32 Program::addFunction(std::string name, Function body) {
  const u32 function = wasm::addFunction(module, std::move(name), {});
  static_cast<wasm::Identity&>(body) = module.functions[function];
  entries_.push_back({.body = std::move(body), .isEscaping = false, .isDirty = true});
  callEffects.push_back(wasm::kCallEffects);
  escapesOutsideCode_.push_back(false);
  updateSignature(function);
  updateSummary(function);
  return function;
}

void Program::updateSignature(u32 function) {
  const Function& body = entries_[function].body;
  std::vector<ValType> params;
  for (const Value param : body[kEntry].params) params.push_back(body[param].result);
  module.functions[function].type = module.types.internSignature(params, body.results);
}

void Program::buildCallGraph() {
  callGraph_ = {size(), Buckets<u32>(size(), [&](auto add) {
                  for (u32 caller = 0; caller < size(); ++caller)
                    for (const SymbolUse use : entries_[caller].summary.symbolUses)
                      if (use.kind == SymbolUse::Call) add(caller, use.index);
                })};
}

void Program::updateRoots() {
  fixedTables_ = hostAccess.findFixedTables();
  escapesOutsideCode_ = analysis::findEscapesOutsideCode(module);
}

void Program::updateCallGraph() {
  std::vector<bool> isEscaping = escapesOutsideCode_;
  std::vector<bool> isReached = isEscaping;
  std::vector<u32> reached;
  for (u32 function = 0; function < size(); ++function)
    if (isReached[function]) reached.push_back(function);
  for (size_t next = 0; next < reached.size(); ++next) {
    if constexpr (kIsDebugBuild) verifySummary(reached[next]);
    for (const SymbolUse use : entries_[reached[next]].summary.symbolUses) {
      if (use.kind > SymbolUse::Reference) continue;
      if (use.kind == SymbolUse::Reference) isEscaping[use.index] = true;
      if (!isReached[use.index]) reached.push_back(use.index);
      isReached[use.index] = true;
    }
  }
  for (u32 function = 0; function < size(); ++function) {
    if (!isReached[function] && !module.functions[function].import && !entries_[function].isGenerated)
      entries_[function] = {};
    entries_[function].isEscaping = isEscaping[function];
  }
  buildCallGraph();
}

void Program::verifySummary(u32 function) const {
  const Entry& entry = entries_[function];
  const auto checkInvariant = [&](bool condition, const char* message) {
    if (!condition) throw Error(ErrorCode::Internal, message, kNone, module.functions[function].getInputIndex());
  };
  if (module.functions[function].import || entry.isGenerated) return;
  checkInvariant(hasBody(function), "a reachable function has no body");
  const Summary fresh = Summary::computeSummary(getContext(), entry.body);
  checkInvariant(fresh.symbolUses == entry.summary.symbolUses && fresh.localEffects == entry.summary.localEffects,
                 "a function's summary is out of date");
  // `Effect::Relaxed` affects only constant folding.
  checkInvariant((fresh.localEffects & entry.effectBound).without(callEffects[function] | Effect::Relaxed).empty(),
                 "a function's effects exceed its callEffects");
}

}  // namespace whittle::passes
