// Tests the pass manager's interface to passes, using test-only pipelines and passes.
#include <catch2/catch_test_macros.hpp>

#include "ir/builder.h"
#include "passes/function/passes.h"
#include "passes/module/passes.h"
#include "passes/program/passes.h"
#include "passes/program/program.h"
#include "pipeline/required_passes.h"
#include "pipeline/run_pipeline.h"
#include "testing/cases.h"
#include "wasm/code_builder.h"
#include "wasm/reader.h"
#include "wasm/references.h"

namespace whittle::passes {
namespace {

using wasm::Op;
using wasm::ValType;

template <Pipeline... body>
constexpr Pipeline kRoundTrip = inSsaForm<bottomUp<kLift, kDiscardStackCode, kCompactAndSummarize>, kUpdateCallGraph,
                                          body..., eachFunction<kPrepareCodegen, kGenerateCode>, kStubDroppedFunctions>;

Result runTestPipeline(ByteView input, const Pipeline& pipeline, Level level = Level::Os) {
  Progress progress;
  return runPipeline(input, {.level = level, .fullReport = true}, progress, pipeline);
}

std::vector<Op> collectOps(const Result& result, u32 function) {
  std::vector<Op> ops;
  const wasm::Module module = wasm::readModule(result.bytes);
  for (const wasm::Instruction& instruction : module.functions[function].code.instructions)
    ops.push_back(instruction.op);
  return ops;
}

/// Makes function 0 return the result of a new function, which returns 42.
Changes redirectToNewFunction(Compilation& compilation) {
  Program& program = compilation.getProgram();
  ir::Function body;
  body.results = {ValType::I32};
  ir::Builder{body, body.addBlock(ir::kRootScope)}.emit({.op = Op::Return}, {}, {body.getNumber(ValType::I32, 42)});
  const u32 callee = program.addFunction("added", std::move(body));
  ir::Function& caller = program[0].body;
  const ir::Value call = caller.createInst({.op = Op::Call, .index = callee}, ValType::I32);
  caller.insertBeforeTerminator(ir::kEntry, call);
  caller.getTerminator(ir::kEntry).operands = {call};
  program.updateSummary(0);
  return Changed::Code;
}

Changes addSecondaryModule(Compilation& compilation) {
  wasm::Module& module = compilation.secondaryModules.emplace_back();
  const u32 function = addFunction(module, "", {.type = module.types.internSignature({}, {})});
  wasm::CodeBuilder builder(module, function);
  builder.emit(Op::End);
  builder.finishFunction();
  module.exports.push_back({"secondary", wasm::Space::Function, function});
  return {};
}

template <Weight weight>
Changes setWeights(FunctionContext& context) {
  for (ir::Block& block : context.function.blocks)
    if (context.index == 0) block.weight = weight;
  return Changed::Code;
}

const ProgramPass kRedirect{makeRequiredPass("redirect"), redirectToNewFunction};
const ModulePass kAddSecondary{makeRequiredPass("add-secondary"), addSecondaryModule};
const FunctionPass kMakeCold{makeRequiredPass("make-cold"), setWeights<kColdWeight>};
const FunctionPass kMakeHot{makeRequiredPass("make-hot"), setWeights<kMinHotWeight>};

TEST_CASE("an entity keeps its id through renumbering, and an id is never reused", "[driver]") {
  wasm::Module module = testing::loadModule(R"wat((global i32 (i32.const 0)) (global i32 (i32.const 1)))wat");
  wasm::Ordering ordering;
  ordering[wasm::Space::Global] = {1};
  renumberModule(module, ordering);
  REQUIRE(addGlobal(module, "added", ValType::I64, true, wasm::makeZeroInitializer(ValType::I64)) == 1);
  CHECK(module.globals[0].id == 1);
  CHECK(module.globals[0].getInputIndex() == 1);
  CHECK(module.globals[1].id == 2);
  CHECK(module.globals[1].getInputIndex() == kNone);
}

TEST_CASE("a function that a pass adds in SSA form is generated, and later passes see it", "[driver]") {
  const ByteView input = testing::loadWat(R"wat((func (export "f") (result i32) (i32.const 1)))wat");
  const Result generated = runTestPipeline(input, kRoundTrip<kRedirect, kUpdateCallGraph>);
  CHECK(collectOps(generated, 0) == std::vector{Op::Call, Op::End});
  CHECK(collectOps(generated, 1) == std::vector{Op::I32Const, Op::End});

  const Result inlined =
      runTestPipeline(input, sequence<kRoundTrip<kRedirect, kUpdateCallGraph, kInlineOnlyCalls>, kRemoveUnused>);
  const wasm::Module module = wasm::readModule(inlined.bytes);
  REQUIRE(module.functions.size() == 1);
  CHECK(module.functions[0].code.instructions[0].getBits() == 42);
}

TEST_CASE("each secondary module becomes an output", "[driver]") {
  const Result result =
      runTestPipeline(testing::loadWat(R"wat((func (export "f")))wat"), sequence<kAddSecondary, kAddSecondary>);
  CHECK(wasm::readModule(result.bytes).exports[0].name == "f");
  REQUIRE(result.secondaryOutputs.size() == 2);
  for (const Output& output : result.secondaryOutputs)
    CHECK(wasm::readModule(output.bytes).exports[0].name == "secondary");
}

TEST_CASE("the weight of a call's block decides whether it is inlined for speed", "[driver]") {
  const ByteView input = testing::loadWat(R"wat(
    (func (export "caller") (param i32) (result i32) (call $callee (local.get 0)))
    (func $callee (export "callee") (param i32) (result i32)
      (i32.xor (i32.mul (local.get 0) (i32.const 12345)) (i32.const 77))))wat");
  const auto hasCall = [&](const Pipeline& pipeline, Level level) {
    return std::ranges::contains(collectOps(runTestPipeline(input, pipeline, level), 0), Op::Call);
  };
  static constexpr Pipeline kInlineCalls = bottomUp<kInlineCheapCalls, kCompactAndSummarize>;
  CHECK_FALSE(hasCall(kRoundTrip<kInlineCalls>, Level::O3));
  CHECK(hasCall(kRoundTrip<eachFunction<kMakeCold>, kInlineCalls>, Level::O3));
  CHECK(hasCall(kRoundTrip<kInlineCalls>, Level::Os));
  CHECK_FALSE(hasCall(kRoundTrip<eachFunction<kMakeHot>, kInlineCalls>, Level::Os));
  CHECK(hasCall(kRoundTrip<eachFunction<kMakeHot>, kInlineCalls>, Level::Oz));
}

}  // namespace
}  // namespace whittle::passes
