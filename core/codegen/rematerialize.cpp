// Rematerialization: recomputes a cheap value at each use if that is smaller than storing it in a local.
//
//   t = i64.extend_i32_u p; f(t); g(t)  =>  f(i64.extend_i32_u p); g(i64.extend_i32_u p)
//
// Only integer arithmetic without effects is duplicated, and its operands dominate every use.
#include "codegen/steps.h"
#include "ir/operators.h"

namespace whittle::codegen {
namespace {

const BookkeepingRewrite kRematerialize{
    kCodegen, "recompute", "A cheap value is computed again, which is shorter than keeping it in a local."};

struct Usage {
  u32 count = 0;
  bool isUsedLocally = false;
  bool isArgument = false;
  bool isRematerialized = false;
};
using Usages = IdVector<Value, Usage>;

bool shouldRematerialize(const Function& function, const Usages& usages, Value value, const CostModel& costs) {
  const Usage& usage = usages[value];
  const Inst& inst = function[value];
  if (usage.count < 2 || usage.isArgument || !isScalar(inst.op) || !inst.result.isInteger() ||
      !wasm::getOpcodeInfo(inst.op).effects.empty())
    return false;
  if (costs.objective == Objective::Speed) return false;
  // After compression, a repeated expression is smaller than an additional local.
  const bool favoursRepeats = costs.objective == Objective::Download;
  // The operand must already need a local, and must not interfere with the coalescing of a block parameter.
  const Usage& source = usages[inst.operands[0]];
  if ((source.count < 2 && function[inst.operands[0]].op != Op::Param) || (source.isArgument && !favoursRepeats) ||
      source.isRematerialized)
    return false;
  if (inst.operands.size() == 2 && !function[inst.operands[1]].isInteger()) return false;
  const u32 size = cost::kAccess + wasm::getEncodedSize(inst) +
                   (inst.operands.size() == 2 ? wasm::getEncodedSize(function[inst.operands[1]]) : 0);
  const u32 sizeWithLocal = size + cost::kAccess * (usage.count + (usage.isUsedLocally ? 0 : 1));
  return size * usage.count < sizeWithLocal + (favoursRepeats ? 1 : 0);
}

void rebuildBlock(const Context& context, Function& function, const Usages& usages, BlockId id) {
  for (const Value value : std::exchange(function[id].code, {})) {
    if (usages[value].isRematerialized) {
      context.record(kRematerialize, function, value, "the same, at each use");
      continue;
    }
    Values operands = std::move(function[value].operands);
    for (Value& operand : operands) {
      if (!usages[operand].isRematerialized) continue;
      operand = function.insts.add(function[operand]);
      function[id].code.push_back(operand);
    }
    function[value].operands = std::move(operands);
    function[id].code.push_back(value);
  }
}

}  // namespace

void rematerializeValues(const Context& context, Function& function) {
  if (!context.isEnabled(kRematerialize)) return;
  Usages usages(function.getValueCount());
  const IdVector<Value, BlockId> definingBlocks = function.findDefiningBlocks();
  for (const BlockId id : function.blocks.getIds()) {
    for (const Value value : function[id].code) {
      for (const Value operand : function[value].operands) {
        ++usages[operand].count;
        usages[operand].isUsedLocally |= definingBlocks[operand] == id;
      }
    }
    for (const Edge& edge : function[id].edges)
      for (u32 i = 0; i < edge.args.size(); ++i)
        usages[edge.args[i]].isArgument = usages[function[edge.target].params[i]].isArgument = true;
  }
  bool changed = false;
  for (const Block& block : function.blocks) {
    const CostModel& costs = context.policy.getCostModel(block.weight);
    for (const Value value : block.getBody())
      changed = (usages[value].isRematerialized = shouldRematerialize(function, usages, value, costs)) || changed;
  }
  if (!changed) return;
  for (const BlockId id : function.blocks.getIds()) rebuildBlock(context, function, usages, id);
}

}  // namespace whittle::codegen
