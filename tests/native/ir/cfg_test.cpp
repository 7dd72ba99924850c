#include "ir/cfg.h"

#include <catch2/catch_test_macros.hpp>

#include "ir/lift.h"
#include "ir/promote.h"
#include "ir/verify.h"
#include "support/error.h"
#include "testing/cases.h"

namespace whittle::ir {
namespace {

/// Returns whether `to` is reachable from `from` without entering `avoided`.
bool isReachable(const Function& function, BlockId from, BlockId to, BlockId avoided) {
  std::vector<bool> seen(function.getBlockCount());
  for (std::vector<BlockId> worklist{from}; !worklist.empty();) {
    const BlockId block = worklist.back();
    worklist.pop_back();
    if (block == avoided || seen[block.index]) continue;
    seen[block.index] = true;
    for (const Edge& edge : function[block].edges) worklist.push_back(edge.target);
  }
  return seen[to.index];
}

wasm::Module loadNestedLoops() {
  return testing::loadModule(R"wat((module (func (param $x i32) (result i32) (local $sum i32)
    (block $done
      (loop $outer
        (block $skip
          (br_if $skip (local.get $x))
          (loop $inner
            (local.set $sum (i32.add (local.get $sum) (i32.const 1)))
            (if (local.get $sum) (then (br_table $inner $outer $skip $done (local.get $x))))
            (br_if $inner (local.get $x))))
        (loop $second (br_if $second (local.get $sum)))
        (br_if $outer (local.get $sum))))
    (local.get $sum))))wat");
}

}  // namespace

TEST_CASE("dominators and loops agree with their definitions", "[ir]") {
  const wasm::Module module = loadNestedLoops();
  Function function = liftToSsa(module, module.functions[0]);
  const Cfg cfg(function);
  u32 loopCount = 0;
  for (const BlockId ancestor : function.blocks.getIds()) {
    loopCount += cfg.isLoopHeader(ancestor) ? 1 : 0;
    for (const BlockId block : function.blocks.getIds()) {
      CAPTURE(ancestor.index, block.index);
      CHECK(cfg.dominates(ancestor, block) == !isReachable(function, kEntry, block, ancestor));
      if (!cfg.isLoopHeader(ancestor) || ancestor == block) continue;
      const bool reachesLatch = std::ranges::any_of(cfg.getInEdges(ancestor), [&](Incoming in) {
        return in.source >= ancestor && isReachable(function, block, in.source, ancestor);
      });
      CHECK(cfg.isInLoop(block, ancestor) == (cfg.dominates(ancestor, block) && reachesLatch));
    }
  }
  CHECK(loopCount == 3);
}

TEST_CASE("every local is promoted unless a try body writes it and its handler reads it", "[ir]") {
  const wasm::Module module = testing::loadModule(R"wat((module
    (import "host" "may-throw" (func $mayThrow))
    (func (result i32) (local $before i32) (local $inside i32)
      (local.set $before (i32.const 1))
      (block $caught
        (try_table (catch_all $caught)
          (call $mayThrow)
          (local.set $inside (i32.const 2))
          (call $mayThrow)))
      (i32.add (local.get $before) (local.get $inside)))))wat");
  Function function = liftToSsa(module, module.functions[1]);
  CHECK(promoteVariables(function, Cfg(function)) == 1);
  CHECK_NOTHROW(verifyFunction(module, function, "promotion"));
}

TEST_CASE("the verifier finds a use that its definition does not dominate", "[ir]") {
  const wasm::Module module = loadNestedLoops();
  Function function = liftToSsa(module, module.functions[0]);
  promoteVariables(function, Cfg(function));
  const Value definition = function.insertBeforeTerminator(
      BlockId(2), function.createInst({.op = Op::I32Eqz}, ValType::I32, {function.getZero(ValType::I32)}));
  function.insertBeforeTerminator(kEntry, function.createInst({.op = Op::I32Eqz}, ValType::I32, {definition}));
  CHECK(testing::captureError([&] { verifyFunction(module, function, "a test"); }).message.contains("not dominated"));
}

}  // namespace whittle::ir
