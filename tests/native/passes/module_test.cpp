// Tests of module passes on modules that are too large for file tests.
#include <catch2/catch_test_macros.hpp>

#include "passes/annotations.h"
#include "passes/module/passes.h"
#include "testing/cases.h"
#include "wasm/limits.h"
#include "wasm/reader.h"
#include "wasm/segments.h"
#include "wasm/writer.h"

namespace whittle::passes {
namespace {

using testing::loadModule;
using wasm::Module;
using wasm::Op;

/// Runs `pass` on `module`, then writes and rereads the result to validate it.
// NOLINTNEXTLINE(performance-unnecessary-value-param): most passes modify the module.
Module runPass(const ModulePass& pass, Module module, const Policy& policy = {.level = Level::Oz}) {
  RemarkLog remarks(false);
  Progress progress;
  Annotations annotations({}, module, policy);
  Compilation compilation{{module, policy, remarks, progress}, annotations};
  pass.run(compilation);
  static Bytes bytes;
  bytes = wasm::writeModule(module);
  return wasm::readModule(bytes);
}

TEST_CASE("keepExports rejects a name that is not exported", "[module]") {
  const Error error = testing::captureError(
      [] { checkExportNames(loadModule(R"wat((func (export "main")))wat"), {.keepExports = {{"mian"}}}); });
  CHECK(error.code == ErrorCode::Policy);
  CHECK(error.message == R"(keepExports: the module has no export "mian"; it has "main")");
}

TEST_CASE("data packing respects the segment count limit", "[module]") {
  constexpr u32 kRunCount = wasm::kMaxDataSegments.engineMax + 1000;
  Module module = loadModule(R"wat((memory (export "m") 100) (data (i32.const 0) ""))wat");
  for (u32 run = 0; run < kRunCount; ++run) {
    module.data[0].bytes.push_back(1);
    module.data[0].bytes.resize(module.data[0].bytes.size() + (run % 2 == 0 ? 12 : 40));
  }
  const Module packed = runPass(kPackData, module);
  CHECK(packed.data.size() >= kRunCount / 2);
  CHECK(packed.data.size() <= wasm::kMaxDataSegments.engineMax);
}

TEST_CASE("call chains that differ only in their leaf functions are not merged", "[module]") {
  constexpr u32 kLength = 100;
  Module module = loadModule(R"wat((func (result i32) (i32.const 1)) (func (result i32) (i32.const 2)))wat");
  for (u32 callee = 0; callee < 2 * kLength; ++callee)
    module.functions.push_back({.code = {{{.op = Op::Call, .index = callee}, {.op = Op::End}}}});
  CHECK(runPass(kMergeIdentical, module).functions.size() == module.functions.size());
  module.functions.resize(40);
  module.functions[1].code = module.functions[0].code;
  CHECK(runPass(kMergeIdentical, module).functions.size() == 20);
}

TEST_CASE("the most referenced entries get one-byte indices, after their dependencies", "[module]") {
  Module module = loadModule(R"wat((global i32 (i32.const 0)) (func))wat");
  module.features = wasm::Feature::Gc;
  module.globals.resize(300, module.globals[0]);
  module.functions.resize(300, module.functions[0]);
  module.globals[250].initializer = wasm::createAddressExpression(250, {});
  module.globals[299].initializer.instructions[0] = {.op = Op::GlobalGet, .index = 250};
  std::vector<wasm::Instruction>& code = module.functions[299].code.instructions;
  for (u32 use = 0; use < 5; ++use)
    code.insert(code.begin(), {{.op = Op::GlobalGet, .index = 299}, {.op = Op::Drop}, {.op = Op::Call, .index = 299}});
  module.start = 299;

  const Module ordered = runPass(kOrderIndices, module);
  const std::vector<wasm::Instruction>& moved = ordered.functions[ordered.start].code.instructions;
  CHECK(ordered.start < 128);
  CHECK(moved.at(2).index == ordered.start);
  CHECK(moved[0].index < 128);
  const u32 dependency = ordered.globals[moved[0].index].initializer.instructions[0].index;
  CHECK(ordered.globals[dependency].initializer.instructions[0].getBits() == 250);
}

TEST_CASE("similar functions get adjacent indices", "[module]") {
  const Module ordered = runPass(kOrderIndices, loadModule(R"wat(
    (func $int1 (result i32) (i32.clz (i32.ctz (i32.popcnt (i32.const 1)))))
    (func $float1 (result f32) (f32.abs (f32.neg (f32.sqrt (f32.const 1)))))
    (func $int2 (result i32) (i32.clz (i32.ctz (i32.popcnt (i32.const 2)))))
    (func $float2 (result f32) (f32.abs (f32.neg (f32.sqrt (f32.const 2)))))
  )wat"),
                                 {.level = Level::Os});
  CHECK(ordered.functions[0].type == ordered.functions[1].type);
  CHECK(ordered.functions[2].type == ordered.functions[3].type);
}

}  // namespace
}  // namespace whittle::passes
