// Appends instructions to a block of a function in SSA form.
#pragma once

#include "ir/operators.h"

namespace whittle::ir {

struct Builder {
  /// Gives `instruction` the builder's origin.
  Value emit(wasm::Instruction instruction, ValType type = {}, Values operands = {}) const {
    instruction.origin = origin;
    return function.appendInst(block, instruction, type, std::move(operands));
  }
  Value emitRead(u32 variable) const {
    return emit({.op = Op::LocalGet, .index = variable}, function.variables[variable]);
  }
  void emitWrite(u32 variable, Value value) const { emit({.op = Op::LocalSet, .index = variable}, {}, {value}); }

  /// Emits `op`, an i32 opcode, or its i64 counterpart if `left` is an i64.
  Value emitWithConstant(Op op, Value left, u64 right) const {
    const ValType type = function[left].result;
    if (type == ValType::I64) op = mapToFamily(op, Op::I32Clz, Op::I64Clz);
    return emit({.op = op}, type, {left, function.getNumber(type, right)});
  }

  /// Returns a value for each result of `call`, which must be the last instruction of the block.
  Values emitResults(Value call, std::span<const ValType> types) const {
    if (types.size() == 1) {
      function[call].result = types[0];
      return {call};
    }
    Values results;
    for (u32 i = 0; i < types.size(); ++i) results.push_back(emit({.op = Op::Extract, .index = i}, types[i], {call}));
    return results;
  }

  Function& function;
  BlockId block;
  u32 origin = kNone;
};

/// Adds a block that returns its parameters.
inline BlockId addReturnBlock(Function& function) {
  const BlockId block = function.addBlock(kRootScope);
  for (const ValType type : function.results) function.addParam(block, type);
  function.appendInst(block, {.op = Op::Return}, {}, function[block].params);
  return block;
}

}  // namespace whittle::ir
