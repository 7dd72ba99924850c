#include "pipeline/required_passes.h"

#include "codegen/generate.h"
#include "ir/lift.h"
#include "ir/promote.h"
#include "passes/annotations.h"
#include "passes/program/program.h"

namespace whittle::passes {
namespace {

Program::Entry& getEntry(const FunctionContext& context) { return context.compilation.getProgram()[context.index]; }

Changes liftFunction(FunctionContext& context) {
  context.function = ir::liftToSsa(context.module, context.module.functions[context.index], ir::LiftMode::Optimizing);
  ir::promoteVariables(context.function, context.getCfg());
  return Changed::Code;
}

Changes discardStackCode(FunctionContext& context) {
  context.compilation.module.functions[context.index].discardBody();
  return {};
}

Changes compactFunction(FunctionContext& context) {
  context.orderBlocks();
  context.function.compactValues();
  getEntry(context).isDirty = false;
  context.compilation.getProgram().updateSummary(context.index);
  return {};
}

template <bool isDirty>
Changes markFunctionDirty(FunctionContext& context) {
  getEntry(context).isDirty = isDirty;
  return {};
}

Changes prepareCodegen(FunctionContext& context) {
  context.orderBlocks();
  return Changed::Code;
}

Changes generateCode(FunctionContext& context) {
  codegen::generateCode(context, std::exchange(context.function, {}),
                        context.compilation.module.functions[context.index]);
  getEntry(context).isGenerated = true;
  return {};
}

Changes updateCallGraph(Compilation& compilation) {
  compilation.getProgram().updateCallGraph();
  return {};
}

Changes stubDroppedFunctions(Compilation& compilation) {
  for (wasm::Function& function : compilation.module.functions)
    if (!function.import && function.code.instructions.empty()) function.replaceBodyWithTrap();
  return {};
}

Changes pinAnnotated(Compilation& compilation) {
  compilation.annotations.pinReferences(compilation.module);
  return {};
}

Changes unpinAnnotated(Compilation& compilation) {
  compilation.annotations.unpinReferences(compilation.module);
  return {};
}

}  // namespace

const FunctionPass kLift{makeRequiredPass("lift"), liftFunction};
const FunctionPass kDiscardStackCode{makeRequiredPass("discard-stack-code"), discardStackCode};
const FunctionPass kCompactAndSummarize{makeRequiredPass("summarize"), compactFunction};
const FunctionPass kMarkDirty{makeRequiredPass("mark-dirty"), markFunctionDirty<true>};
const FunctionPass kMarkClean{makeRequiredPass("mark-clean"), markFunctionDirty<false>};
const FunctionPass kPrepareCodegen{makeRequiredPass("codegen"), prepareCodegen};
const FunctionPass kGenerateCode{makeRequiredPass("codegen"), generateCode};
const ProgramPass kUpdateCallGraph{makeRequiredPass("update-call-graph"), updateCallGraph};
const ProgramPass kStubDroppedFunctions{makeRequiredPass("stub-dropped-functions"), stubDroppedFunctions};
const ModulePass kPinAnnotated{makeRequiredPass("pin-annotated"), pinAnnotated};
const ModulePass kUnpinAnnotated{makeRequiredPass("unpin-annotated"), unpinAnnotated};

}  // namespace whittle::passes
