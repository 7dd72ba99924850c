#include "pipeline/pass_manager.h"

#include <numeric>

#include "analysis/size.h"
#include "codegen/generate.h"
#include "context/pass_timer.h"
#include "ir/verify.h"
#include "passes/facts/passes.h"
#include "passes/program/program.h"
#include "wasm/writer.h"

namespace whittle {

using namespace passes;

PassManager::PassManager(PassKind unit, Compilation& compilation, FunctionContext* function,
                         std::string_view initialStep)
    : unit_(unit),
      compilation_(compilation),
      function_(function),
      remarks_(function != nullptr ? function->remarks : compilation.remarks) {
  addTraceStep(initialStep);
  resetBaselineSize();
}

bool PassManager::runNode(const Pipeline& pipeline) {
  using enum Pipeline::Kind;
  const std::span<const Pipeline> children = pipeline.getChildren();
  const auto evaluateQuery = [&] { return pipeline.query({compilation_.policy, compilation_, function_}); };
  bool changed = false;
  switch (pipeline.kind) {
    case Pass: return runPass(*pipeline.pass);
    case Sequence: return runSequence(children);
    case IfChanged:
      changed = runNode(children[0]);
      if (changed) runSequence(children.subspan(1));
      break;
    case When: return evaluateQuery() != 0 && runSequence(children);
    case Unless: return evaluateQuery() == 0 && runSequence(children);
    case RepeatWhile:
      for (u32 round = 0; round < pipeline.argument && (round == 0 || evaluateQuery() != 0); ++round)
        changed = runSequence(children) || changed;
      break;
    case RepeatWhileChanged:
      for (u32 round = 0; round < evaluateQuery() && runSequence(children); ++round) changed = true;
      break;
    case InSsaForm: return runInSsaForm(children);
    case Interprocedural: return PassManager(PassKind::Program, compilation_, nullptr, "codegen").runSequence(children);
    case EachFunction:
    case BottomUp: runOnFunctions(pipeline); return true;
    case AttributeSavings: attributeSavings(*pipeline.pass); break;
    case BeginPhase: compilation_.progress.beginPhase(pipeline.argument / 100.0); break;
  }
  return changed;
}

bool PassManager::runSequence(std::span<const Pipeline> pipelines) {
  bool changed = false;
  for (const Pipeline& pipeline : pipelines) changed = runNode(pipeline) || changed;
  return changed;
}

bool PassManager::runPass(const Pass& pass) {
  assert((pass.kind == PassKind::Function) == (function_ != nullptr));
  const Pass* owner = pass.owner;
  if ((owner != nullptr && !compilation_.policy.isEnabled(*owner)) || std::ranges::contains(noOpPasses_, &pass))
    return false;
  if (unit_ == PassKind::Program && owner != nullptr) addTraceStep("codegen");

  Changes changes;
  {
    const PassTimer::Scope timing(compilation_.policy.timer.get(), pass.id);
    changes = function_ != nullptr ? static_cast<const FunctionPass&>(pass).run(*function_)
                                   : static_cast<const ModulePass&>(pass).run(compilation_);
  }
  if (changes.empty()) {
    if (function_ != nullptr && owner != nullptr) noOpPasses_.push_back(&pass);
    return false;
  }

  noOpPasses_.clear();
  if (changes.has(Changed::ControlFlow)) function_->invalidateCfg();
  if constexpr (kIsDebugBuild) verifyUnit(pass.id);
  owner != nullptr ? attributeSavings(*owner) : resetBaselineSize();
  addTraceStep(owner != nullptr ? owner->id : pass.id);
  return true;
}

bool PassManager::runInSsaForm(std::span<const Pipeline> body) {
  codegen::declareHandlerTypes(compilation_.module);
  Program program(compilation_);
  compilation_.program = &program;
  const bool changed = runSequence(body);
  compilation_.program = nullptr;
  return changed;
}

void PassManager::runOnFunctions(const Pipeline& traversal) {
  const auto runOnFunction = [&](ir::FunctionEditor& editor, u32 index) {
    FunctionContext function(editor, editor.function, compilation_, index);
    PassManager(function).runSequence(traversal.getChildren());
  };
  Program& program = compilation_.getProgram();
  traversal.kind == Pipeline::Kind::BottomUp ? program.forEachBottomUp(runOnFunction)
                                             : program.forEachBody({}, runOnFunction);
}

/// Returns the unit's size in bytes, which is an estimate for SSA form.
i64 PassManager::computeSize() const {
  if (unit_ == PassKind::Function)
    return function_->function.getBlockCount() == 0 ? 0 : analysis::estimateSize(function_->function);
  if (unit_ == PassKind::Module) return std::ssize(wasm::writeModule(compilation_.module));
  const Program& program = compilation_.getProgram();
  std::vector<u32> sizes(program.size());
  forEachInParallel(program.size(), [&](u32 function) {
    if (program.hasBody(function)) sizes[function] = analysis::estimateSize(program[function].body);
  });
  return std::accumulate(sizes.begin(), sizes.end(), i64{0});
}

void PassManager::resetBaselineSize() {
  if (remarks_.isFull()) baselineSize_ = computeSize() + remarks_.getTotal().saved;
}

void PassManager::attributeSavings(const Pass& pass) {
  if (remarks_.isFull()) remarks_.attributeSavings(pass, baselineSize_ - computeSize() - remarks_.getTotal().saved);
}

/// Stack code is not verified here, because every build validates the output.
void PassManager::verifyUnit(std::string_view passName) const {
  if (unit_ == PassKind::Function) ir::verifyFunction(compilation_.module, function_->function, passName);
  if (unit_ != PassKind::Program) return;
  const Program& program = compilation_.getProgram();
  for (u32 function = 0; function < program.size(); ++function)
    if (program.hasBody(function)) ir::verifyFunction(program.module, program[function].body, passName);
}

std::optional<wasm::Function> PassManager::generateTracedCode(u32 functionIndex) const {
  if (unit_ == PassKind::Module) {
    wasm::Function copy = compilation_.module.functions[functionIndex];
    dropAssumptions(copy.code);
    return copy;
  }
  const Program& program = compilation_.getProgram();
  ir::Function body = function_ != nullptr ? function_->function : program[functionIndex].body;
  if (body.getBlockCount() == 0) return std::nullopt;
  RemarkLog scratch = remarks_.forkLog();
  wasm::Function generated;
  dropAssumptions(body);
  codegen::generateCode(program.getContext().withRemarks(scratch), std::move(body), generated);
  return generated;
}

void PassManager::addTraceStep(std::string_view name) {
  const u32 traced = compilation_.policy.trace;
  if (traced == kNone || (function_ != nullptr && function_->function.id != traced)) return;
  const wasm::Module& module = compilation_.module;
  const auto found = std::ranges::find(module.functions, traced, &wasm::Function::id);
  if (found == module.functions.end()) return;
  const auto index = static_cast<u32>(found - module.functions.begin());
  if (const std::optional<wasm::Function> code = generateTracedCode(index))
    remarks_.recordStep({name, Listing::fromFunction(module, index, &*code)});
}

}  // namespace whittle
