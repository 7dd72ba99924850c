#include "wasm/reader.h"

#include <catch2/catch_test_macros.hpp>
#include <random>

#include "testing/cases.h"
#include "wasm/text.h"
#include "wasm/writer.h"

namespace whittle::wasm {
namespace {

namespace Catch = ::Catch;  // Hides `wasm::Catch`.

using testing::loadModule;
using testing::loadWat;

Error getReadError(ByteView bytes) {
  return testing::captureError([&] { readModule(bytes); });
}

std::string getErrorMessage(std::string_view text) { return getReadError(loadWat(text)).message; }

Bytes prependHeader(Bytes sections) {
  sections.insert(sections.begin(), {0, 'a', 's', 'm', 1, 0, 0, 0});
  return sections;
}

TEST_CASE("a type error reports its location and the expected type", "[wasm]") {
  const ByteView bytes = loadWat(R"wat((func) (func (result i32) (i32.add (i32.const 1) (i64.const 2))))wat");
  const Error error = getReadError(bytes);
  CHECK(error.code == ErrorCode::Invalid);
  CHECK(error.message == "i32.add: expected i32, found i64");
  CHECK(error.function == 1);
  CHECK(bytes[error.offset] == getOpcodeInfo(Op::I32Add).code);
}

TEST_CASE("invalid modules are rejected", "[wasm]") {
  CHECK(getErrorMessage(R"wat((func (result f32)))wat") == "end: expected f32, found an empty stack");
  CHECK(getErrorMessage(R"wat((func (br 1)))wat") == "br: unknown label 1: expected one below 1");
  CHECK(getErrorMessage(R"wat((func (call 3)))wat") == "unknown function 3: expected an index below 1");
  CHECK(getErrorMessage(R"wat((func unreachable ref.as_non_null f32.abs drop))wat") ==
        "f32.abs: expected f32, found a reference");
  CHECK(getErrorMessage(R"wat((func (drop (ref.func 0))))wat").contains("to be declared"));
  CHECK(getErrorMessage(R"wat((func try rethrow 0 end))wat") == "rethrow: expected the label of a catch");
  CHECK(getErrorMessage(R"wat((type $a (struct)) (type (sub $a (struct))))wat") ==
        "type 1 cannot extend type 0, which is final");
  CHECK(getErrorMessage(R"wat((global i32 (i32.eqz (i32.const 0))))wat") == "i32.eqz: expected a constant instruction");
  CHECK(getErrorMessage(R"wat((func (export "\1b") (export "\1b")))wat").ends_with(R"("\1b" twice)"));
  CHECK(getErrorMessage(R"wat(
    (func (param (ref any)) (local (ref any)) (block (local.set 1 (local.get 0))) (drop (local.get 1)))
  )wat")
            .contains("to be set"));
}

TEST_CASE("the error for an unsupported proposal names the proposal", "[wasm]") {
  CHECK(getErrorMessage(R"wat((type $f (func)) (type (cont $f)))wat").contains("stack switching"));
  CHECK(getErrorMessage(R"wat((global (shared i32) (i32.const 0)))wat").contains("shared-everything"));
}

TEST_CASE("an object file is rejected, and a malformed custom section is not", "[wasm]") {
  CHECK(getErrorMessage(R"wat((module (@custom "linking" "\02")))wat").contains("relocatable object"));
  const Module module = loadModule(R"wat((module (func) (@custom "name" "\01\09\01\00\01f")))wat");
  CHECK(module.customSections[0].isMalformed);
  CHECK(module.functions[0].name.empty());
}

TEST_CASE("counts are checked before anything is allocated", "[wasm]") {
  CHECK(getReadError(prependHeader({3, 5, 0xFF, 0xFF, 0xFF, 0xFF, 0x0F})).code == ErrorCode::Limit);
  CHECK(getReadError(prependHeader({3, 3, 0xFF, 0xFF, 0x01})).code == ErrorCode::Malformed);
  const auto createModule = [](u8 lowBits) {
    return prependHeader({1, 4, 1, 0x60, 0, 0, 3, 2, 1, 0, 10, 9, 1, 7, 1, lowBits, 0x92, 0xF4, 0x01, 0x7F, 0x0B});
  };
  CHECK(readModule(createModule(0x80)).functions[0].locals.empty());
  CHECK(getReadError(createModule(0x81)).message.ends_with("found 4000001, and the limit is 4000000"));
}

TEST_CASE("the reader detects exactly the features that a module uses", "[wasm]") {
  using enum Feature;
  const auto detectFeatures = [](std::string_view text) { return loadModule(text).features; };
  CHECK(detectFeatures(R"wat((table 1 funcref) (elem (i32.const 0) 0) (global (mut i32) (i32.const 0)) (func))wat")
            .empty());
  CHECK(detectFeatures(R"wat((global (export "g") (mut i32) (i32.const 0)))wat") == MutableGlobals);
  CHECK(detectFeatures(R"wat((func (param i32) (local.get 0) (block (param i32) drop)))wat") == MultiValue);
  CHECK(detectFeatures(R"wat((func (local v128)))wat") == Simd);
  CHECK(detectFeatures(R"wat((memory 0) (memory i64 0))wat") == Features{MultipleMemories, Memory64});
  CHECK(detectFeatures(R"wat((tag) (func try throw 0 catch_all end))wat") == LegacyExceptions);
  CHECK(detectFeatures(R"wat((tag) (func throw 0))wat") == Exceptions);
  CHECK(validateModule(loadWat(R"wat((tag) (func throw 0))wat")).getDisallowedFeatures(LegacyExceptions).empty());
}

TEST_CASE("nesting depth is unlimited", "[wasm]") {
  constexpr u32 kDepth = 200'000;
  Module module = loadModule(R"wat((func))wat");
  std::vector<Instruction>& code = module.functions[0].code.instructions;
  code.assign(kDepth, {.op = Op::Block});
  code.resize(2 * kDepth + 1, {.op = Op::End});
  const Bytes bytes = writeModule(module);
  const Module decoded = readModule(bytes);
  CHECK(formatFunction(decoded, 0, decoded.functions[0]).size() == 2 * kDepth + 2);
}

TEST_CASE("a corrupted module is rejected or round-trips to a valid module", "[wasm]") {
  const ByteView original = loadWat(testing::readCaseText("text/every-form"));
  std::mt19937 random(1);
  u32 acceptedCount = 0;
  for (u32 round = 0; round < 5000; ++round) {
    Bytes bytes(original.begin(), original.end());
    bytes[random() % bytes.size()] = static_cast<u8>(random());
    if (round % 8 == 0) bytes.resize(random() % bytes.size());
    Module module;
    try {
      module = readModule(bytes);
    } catch (const Error& error) {
      REQUIRE(error.offset <= bytes.size());
      continue;
    }
    ++acceptedCount;
    REQUIRE(validateModule(writeModule(module)).getDisallowedFeatures(module.features).empty());
  }
  CHECK(acceptedCount > 100);
}

}  // namespace
}  // namespace whittle::wasm
