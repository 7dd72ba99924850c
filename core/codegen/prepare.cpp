// Code generation preparation: puts a function in the form that later steps require. No optimization may follow it.
//
//   if (c) return a; return b  =>  if (c) goto exit(a); goto exit(b); exit(r): return r
//
// The exit block contains only a return. A variable's first write is removed only if it stores the initial value.
#include <algorithm>

#include "codegen/steps.h"
#include "ir/builder.h"

namespace whittle::codegen {

void unifyReturns(Function& function) {
  if (function.results.size() > 1) return;
  const IdRange blocks = function.blocks.getIds();
  const BlockId exit = addReturnBlock(function);

  IdVector<BlockId, u8> isReturnOnly(function.getBlockCount());
  for (const BlockId id : blocks) {
    if (function.getTerminator(id).op != Op::Return) continue;
    function.setJump(id, {exit, function.getTerminator(id).operands});
    isReturnOnly[id] = function[id].code.size() == 1 && function[id].params.size() <= 1;
  }
  for (const BlockId id : blocks) {
    const Op terminator = function.getTerminator(id).op;
    if (isTry(terminator) || (terminator == Op::BrTable && !function.results.empty())) continue;
    for (Edge& edge : function[id].edges) {
      if (isReturnOnly[edge.target] == 0) continue;
      const Block& returnBlock = function[edge.target];
      Values args = returnBlock.edges[0].args;
      if (!returnBlock.params.empty() && args == returnBlock.params) args = edge.args;
      edge = {exit, std::move(args)};
    }
  }
}

void useInitialValues(Function& function, Plan& plan) {
  const Values& params = function[kEntry].params;
  plan.paramVariables.assign(params.size(), kNone);
  if (function.variables.empty()) return;
  const IdVector<Value, u32> uses = function.countUses();
  std::vector<u8> isAccessed(function.variables.size());
  function[kEntry].code.eraseIf([&](Value value) {
    if (function[value].op != Op::LocalGet && function[value].op != Op::LocalSet) return false;
    const u32 variable = function[value].index;
    if (std::exchange(isAccessed[variable], 1) != 0 || function[value].op == Op::LocalGet) return false;
    const Value initial = function[value].operands[0];
    const ValType type = function.variables[variable];
    if (function[initial].op != Op::Param) return initial == function.getZero(type);
    if (uses[initial] != 1 || function[initial].result != type) return false;
    plan.paramVariables[static_cast<size_t>(std::ranges::find(params, initial) - params.begin())] = variable;
    return true;
  });
}

void findTablesToSplit(const Function& function, Plan& plan) {
  constexpr u32 kMaxUnsplitConstants = 3;
  plan.mustSplitEdges.growTo(function.getBlockCount());
  for (const BlockId block : function.blocks.getIds()) {
    if (function.getTerminator(block).op != Op::BrTable) continue;
    u32 constantCount = 0;
    for (const Edge& edge : function[block].edges)
      for (const Value arg : edge.args) constantCount += function[arg].isFloating() ? 1 : 0;
    plan.mustSplitEdges[block] = constantCount > kMaxUnsplitConstants;
  }
}

BlockId findExit(const Function& function) {
  if (function.results.size() > 1) return {};
  for (const BlockId block : function.blocks.getIds().asReversed())
    if (function.getTerminator(block).op == Op::Return) return block;
  return {};
}

}  // namespace whittle::codegen
