// SSA construction computes reaching definitions but deletes the accesses, so each access first gets a `Copy` that is
// preserved. Afterwards, only block parameters separate a write's copy from the copies of the reads that it reaches.
#include "analysis/reaching_definitions.h"

#include "ir/lift.h"
#include "ir/promote.h"
#include "support/sort.h"

namespace whittle::analysis {

using namespace ir;

ReachingDefinitions::ReachingDefinitions(const wasm::Module& module, const wasm::Function& source, u32 local)
    : copies_(source.code.instructions.size()) {
  wasm::Function numbered = source;
  for (u32 position = 0; wasm::Instruction& instruction : numbered.code.instructions) instruction.origin = position++;
  function_ = liftToSsa(module, numbered, LiftMode::DataFlow);
  const Cfg cfg(function_);
  pinAccesses(source.code, local);
  promoteVariables(function_, cfg, Promotion::Complete);

  roles_.growTo(function_.getValueCount());
  sources_ = Buckets<Value>(function_.getValueCount(), [&](auto add) {
    for (const Block& block : function_.blocks) {
      for (const Value value : block.code)
        for (const Value operand : function_[value].operands) add(value.index, operand);
      for (const Edge& edge : block.edges)
        for (u32 i = 0; i < edge.args.size(); ++i) add(function_[edge.target].params[i].index, edge.args[i]);
    }
  });
  users_ = Buckets<Value>(function_.getValueCount(), [&](auto add) {
    for (const Value user : function_.insts.getIds())
      for (const Value operand : sources_[user.index]) add(operand.index, user);
  });
}

void ReachingDefinitions::pinAccesses(const wasm::Code& code, u32 local) {
  // Lifting emits writes for the parameters, but not for the initial zeros.
  if (local >= function_[kEntry].params.size()) {
    const Value zero = function_.getZero(function_.variables[local]);
    function_.insertAtStart(kEntry, std::array{function_.createInst({.op = Op::LocalSet, .index = local}, {}, {zero})});
  }

  for (const BlockId block : function_.blocks.getIds()) {
    Value written;
    for (const Value value : std::exchange(function_[block].code, {})) {
      const wasm::Instruction access = function_[value];
      if (access.op == Op::LocalSet) written = function_[value].operands[0];
      if (access.op == Op::LocalGet && code.instructions[access.origin].op == Op::LocalTee) {
        // Lifting splits a `local.tee` into a set and a get. That get does not count as a read.
        function_[value].op = Op::Copy;
        function_[value].operands = {written};
      } else if (accessesLocal(access.op) && access.index == local) {
        function_[block].code.push_back(access.op == Op::LocalSet ? pinWrite(value) : pinRead(value));
      } else if (accessesLocal(access.op)) {
        // Exclude other locals from SSA construction. A write keeps its role for `findDependentWrites`.
        function_[value].op = Op::Nop;
        if (access.op == Op::LocalSet) setRole(value, Role::Write);
      }
      function_[block].code.push_back(value);
    }
  }
}

void ReachingDefinitions::setRole(Value value, Role role) {
  roles_.growTo(function_.getValueCount());
  roles_[value] = role;
}

/// Makes `set` store a copy of its operand, and returns the copy.
Value ReachingDefinitions::pinWrite(Value set) {
  const Inst write = function_[set];
  const Value copy =
      function_.createInst({.op = Op::Copy, .origin = write.origin}, function_.variables[write.index], write.operands);
  function_[set].operands = {copy};
  setRole(copy, Role::Write);
  if (write.origin == kOnEntry) {
    entry_ = copy;
  } else {
    copies_[write.origin] = copy;
    ++writeCount_;
  }
  return copy;
}

/// Turns `get` into a copy of a new read, and returns the new read.
Value ReachingDefinitions::pinRead(Value get) {
  const Inst read = function_[get];
  const Value inner = function_.createInst(read, read.result);
  function_[get].op = Op::Copy;
  function_[get].operands = {inner};
  setRole(get, Role::Read);
  copies_[read.origin] = get;
  return inner;
}

std::vector<u32> ReachingDefinitions::findAccesses(Role role, Value start, const Buckets<Value>& edges) const {
  std::vector<u32> found;
  if (!start) return found;
  IdVector<Value, u8> isSeen(function_.getValueCount());
  for (std::vector<Value> worklist{start}; !worklist.empty();) {
    const Value value = worklist.back();
    worklist.pop_back();
    for (const Value next : edges[value.index]) {
      if (std::exchange(isSeen[next], 1) != 0) continue;
      if (roles_[next] == role) {
        found.push_back(function_[next].origin);
      } else {
        worklist.push_back(next);
      }
    }
  }
  sortAscending(found);
  return found;
}

}  // namespace whittle::analysis
