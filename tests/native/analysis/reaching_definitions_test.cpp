#include "analysis/reaching_definitions.h"

#include <algorithm>
#include <catch2/catch_test_macros.hpp>

#include "analysis/naive_dataflow.h"
#include "analysis/random_function.h"
#include "testing/cases.h"
#include "wasm/reader.h"
#include "wasm/text.h"
#include "wasm/writer.h"

namespace whittle::testing {
namespace {

using analysis::ReachingDefinitions;
using wasm::Op;
using Positions = std::vector<u32>;

constexpr u32 kOnEntry = ReachingDefinitions::kOnEntry;

/// Returns the positions of the instructions that access `local` with one of `ops`.
Positions collectAccesses(const wasm::Code& code, u32 local, std::initializer_list<Op> ops) {
  Positions found;
  for (u32 position = 0; position < code.instructions.size(); ++position)
    if (std::ranges::contains(ops, code.instructions[position].op) && code.instructions[position].index == local)
      found.push_back(position);
  return found;
}

void checkLocal(const ReachingDefinitions& definitions, const NaiveDataflow& naive, RandomFunction& function,
                u32 local) {
  const Positions reads = collectAccesses(function.code, local, {Op::LocalGet});
  std::map<u32, Positions> usesByWrite;
  for (const u32 read : reads) {
    CAPTURE(read);
    REQUIRE(definitions.findReachingWrites(read) == naive.findReachingWrites(read));
    REQUIRE(definitions.findDependentWrites(read) ==
            (naive.isReachable(read) ? function.dependentWrites[read] : Positions()));
    for (const u32 write : naive.findReachingWrites(read)) usesByWrite[write].push_back(read);
  }

  REQUIRE(definitions.findEntryReads() == usesByWrite[kOnEntry]);
  u32 definitionCount = usesByWrite[kOnEntry].empty() ? 0 : 1;
  for (const u32 write : collectAccesses(function.code, local, {Op::LocalSet, Op::LocalTee})) {
    CAPTURE(write);
    REQUIRE(definitions.findReachedReads(write) == usesByWrite[write]);
    if (naive.isReachable(write)) ++definitionCount;
  }
  REQUIRE(definitions.hasOneDefinition() == (definitionCount == 1));
}

TEST_CASE("reaching definitions agree with a naive dataflow on random functions", "[reaching]") {
  wasm::Module module = loadModule(R"wat((module
    (import "host" "call" (func (param i32) (result i32)))
    (tag)
    (func (param i32) (result i32) (local i32 i32 i32) unreachable)))wat");
  std::set<Op> seen;
  for (u32 seed = 0; seed < 400; ++seed) {
    RandomFunction function(seed);
    module.functions[1].code = function.code;
    CAPTURE(seed, wasm::toText(module));
    REQUIRE_NOTHROW(wasm::validateModule(wasm::writeModule(module)));

    const NaiveDataflow naive(function.code, RandomFunction::kLocalCount);
    for (u32 local = 0; local < RandomFunction::kLocalCount; ++local)
      checkLocal(ReachingDefinitions(module, module.functions[1], local), naive, function, local);
    for (u32 position = 0; position < function.code.instructions.size(); ++position)
      if (naive.isReachable(position)) seen.insert(function.code.instructions[position].op);
  }
  for (const Op op : {Op::Loop, Op::BrTable, Op::TryTable, Op::Catch, Op::Delegate, Op::Rethrow, Op::ReturnCall})
    CHECK(seen.contains(op));
}

TEST_CASE("the writes of both paths reach a read after a join", "[reaching]") {
  const wasm::Module module = loadModule(R"wat((module (func (param i32) (local i32)
    (if (local.get 0) (then (local.set 1 (i32.const 7))))
    (drop (local.get 1))
    (drop (local.get 1))
    (if (local.get 0) (then (local.set 1 (i32.const 8))))
    (drop (local.get 1)))))wat");
  const ReachingDefinitions definitions(module, module.functions[0], 1);
  CHECK(definitions.findReachingWrites(5) == Positions{3, kOnEntry});
  CHECK(ReachingDefinitions(module, module.functions[0], 0).hasOneDefinition());
  CHECK_FALSE(definitions.hasOneDefinition());
}

TEST_CASE("a write reaches a handler through a call, but not through a tail call", "[reaching]") {
  const wasm::Module module = loadModule(R"wat((module (func $f (local i32)
    block
      try_table (catch_all 0)
        (local.set 0 (i32.const 1))
        call $f
        (local.set 0 (i32.const 2))
        return_call $f
      end
    end
    (drop (local.get 0)))))wat");
  CHECK(ReachingDefinitions(module, module.functions[0], 0).findReachingWrites(10) == Positions{3});
}

}  // namespace
}  // namespace whittle::testing
