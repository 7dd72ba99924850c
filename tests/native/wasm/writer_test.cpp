#include "wasm/writer.h"

#include <catch2/catch_test_macros.hpp>

#include "pipeline/optimize.h"
#include "testing/cases.h"
#include "wasm/code_writer.h"
#include "wasm/reader.h"
#include "wasm/references.h"

namespace whittle::wasm {
namespace {

namespace Catch = ::Catch;  // Hides `wasm::Catch`.

using testing::loadModule;
using testing::loadWat;

Bytes loadBytes(std::string_view text) { return {loadWat(text).begin(), loadWat(text).end()}; }

TEST_CASE("each opcode decodes to its table entry, and its computed size matches its encoding", "[wasm]") {
  Module module{.features = Feature::TypedReferences};
  for (u16 op = 0; getOpcodeInfo(Op{op}).code != kNoCode; ++op) {
    const OpInfo& info = getOpcodeInfo(Op{op});
    INFO(info.name);
    REQUIRE(decodeOp(info.prefix, info.code) == Op{op});
    Code code{{{.op = Op{op}, .index = 200, .second = 130}},
              std::vector<u32>(400, 300),
              std::vector<wasm::Catch>(400),
              std::vector<V128>(400)};
    code.instructions[0].setType(ValType::makeRef(HeapType::fromIndex(70), true));
    ByteWriter out;
    CodeWriter(out, module).writeCode(code);
    REQUIRE(out.size() == getEncodedSize(code));
  }
}

TEST_CASE("the shortest encodings are chosen", "[wasm]") {
  const Module module = loadModule(R"wat(
    (rec (type (func))) (rec)
    (table 1 funcref)
    (elem (table 0) (i32.const 0) funcref (ref.func 0))
    (func (type 0) (block (type 0)) unreachable (select (result i32)) drop)
  )wat");
  CHECK(writeModule(module) == loadBytes(R"wat(
    (table 1 funcref) (elem (i32.const 0) 0) (func (block) unreachable select drop)
  )wat"));
}

TEST_CASE("a function that only ref.func references gets a declarative segment", "[wasm]") {
  Module module = loadModule(R"wat((func (export "f") (drop (ref.func 0))))wat");
  module.exports.clear();
  CHECK(writeModule(module) == loadBytes(R"wat((elem declare func 0) (func (drop (ref.func 0))))wat"));
}

TEST_CASE("offsets pair each output instruction with its origin", "[wasm]") {
  Module module = loadModule(R"wat((func (export "gone")) (func (drop (i64.const 300))) (func nop))wat");
  module.exports.clear();
  std::vector<OffsetPair> offsets;
  const Bytes bytes = writeModule(module, &offsets);
  const Module written = readModule(bytes);
  u32 next = 0;
  for (u32 index = 0; index < module.functions.size(); ++index) {
    for (u32 i = 0; i < module.functions[index].code.instructions.size(); ++i, ++next) {
      CHECK(offsets.at(next).origin == module.functions[index].code.instructions[i].origin);
      CHECK(offsets.at(next).output == written.functions[index].code.instructions[i].origin);
    }
  }
  CHECK(next == offsets.size());
}

TEST_CASE("names are preserved by renumbering, and local names are dropped when the body changes", "[wasm]") {
  Module module = loadModule(R"wat((func $gone) (func $changed (local $x i32) nop) (func $same (local $y i32)))wat");
  module.functions[1].code.instructions.erase(module.functions[1].code.instructions.begin());
  Ordering ordering;
  ordering[Space::Function] = {2, 1};
  renumberModule(module, ordering);
  CHECK(writeModule(module) == loadBytes(R"wat((func $same (local $y i32)) (func $changed (local i32)))wat"));
}

TEST_CASE("a branch hint moves with its branch, and is inverted with it", "[wasm]") {
  Module module = loadModule(R"wat((func (param i32) local.get 0 (@metadata.code.branch_hint "\01") br_if 0))wat");
  std::vector<Instruction>& code = module.functions[0].code.instructions;
  code[1].isInverted = true;
  code.insert(code.begin() + 1, {.op = Op::I32Eqz});
  CHECK(writeModule(module) ==
        loadBytes(R"wat((func (param i32) local.get 0 i32.eqz (@metadata.code.branch_hint "\00") br_if 0))wat"));
}

TEST_CASE("custom sections keep their position, but are dropped if they reference code offsets", "[wasm]") {
  const Result result = optimize(loadWat(R"wat((module
    (@custom "dylink.0" (before first) "\01") (@custom "middle" (after func) "abc") (@custom "last" (after last) "")
    (@custom ".debug_info" "x") (@custom "sourceMappingURL" "\01x") (@custom "metadata.code.trace" "")
    (func $f))
  )wat"),
                                 {.level = Level::O0});
  CHECK(result.bytes == loadBytes(R"wat((module
    (@custom "dylink.0" (before first) "\01") (@custom "middle" (after func) "abc") (@custom "last" (after last) "")
    (func))
  )wat"));
  CHECK(result.report.droppedSections.size() == 4);
}

}  // namespace
}  // namespace whittle::wasm
