#include "codegen/generate.h"

#include "codegen/steps.h"
#include "ir/lift.h"
#include "ir/verify.h"

namespace whittle::codegen {
namespace {

/// Widens the precise reference types of IR values to types that a module without typed references can express.
void widenTypes(const wasm::Module& module, wasm::Function& function) {
  if (module.features.has(wasm::Feature::TypedReferences) ||
      !module.features.has({wasm::Feature::ReferenceTypes, wasm::Feature::Exceptions}))
    return;
  for (ValType& local : function.locals) local = module.widenToExpressible(local);
  for (wasm::Instruction& instruction : function.code.instructions) {
    const bool hasResultType = opensConstruct(instruction.op) && !instruction.getBlockType().isIndex();
    if (hasResultType || wasm::getOpcodeInfo(instruction.op).immediate == wasm::Immediate::ValueType)
      instruction.setType(module.widenToExpressible(instruction.getType()));
  }
}

}  // namespace

void declareHandlerTypes(wasm::Module& module) {
  const auto declareType = [&](u32 tag, ValType reference) {
    const std::vector<ValType> payload = getPayloadTypes(module, {.index = tag, .third = reference.toBits()});
    if (payload.size() > 1) module.types.internSignature({}, payload);
  };
  for (const wasm::Function& function : module.functions) {
    for (const wasm::Catch& clause : function.code.catchPool) {
      declareType(clause.tag, clause.withReference ? ValType::makeRef(wasm::AbstractHeap::Exn, true) : ValType());
      if (clause.withReference && module.features.has(wasm::Feature::TypedReferences))
        declareType(clause.tag, ValType::makeRef(wasm::AbstractHeap::Exn, false));
    }
  }
}

void generateCode(const Context& context, Function function, wasm::Function& target) {
  Plan plan;
  unifyReturns(function);
  const Cfg cfg(function);
  useInitialValues(function, plan);
  rematerializeValues(context, function);
  plan.exit = findExit(function);
  plan.isCarried.growTo(function.getValueCount());
  plan.isInLocal.growTo(function.getValueCount());
  findTablesToSplit(function, plan);
  chooseBlockResults(context, function, cfg, plan);
  scheduleInstructions(context, function, plan);
  verifyInDebugBuilds(context.module, function, "scheduling");

  Liveness liveness(function, cfg);
  Webs webs(liveness, function.getValueCount());
  const u32 blockCount = function.getBlockCount();
  coalesceParams(context, function, cfg, plan, liveness, webs);
  plan.isInLocal.growTo(function.getValueCount());
  plan.stackUsers.growTo(function.getValueCount());

  std::optional<Cfg> withEdgeBlocks;
  if (function.getBlockCount() != blockCount) {
    withEdgeBlocks.emplace(function);
    plan.exit = findExit(function);
  }
  target.code = structureControlFlow(context, function, withEdgeBlocks ? *withEdgeBlocks : cfg, plan);
  target.locals = assignLocals(context, function, plan, webs, target.code);
  widenTypes(context.module, target);
  runPeepholes(target.code);
  fillOrigins(target.code);
  selectEncodings(context, function.id, target.code);
  target.code.instructions.shrink_to_fit();
  if (function.hasForcedInlining) target.constraints |= wasm::Constraint::NoOutlining;
}

}  // namespace whittle::codegen
