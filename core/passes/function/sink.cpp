// Code sinking: moves a value to the block that uses it, where it can stay on the stack and other paths skip it.
//
//   t = a * b; if (c) f(t)  =>  if (c) f(a * b)
//
// The value has no side effect except allocation. Its new block dominates all its uses, and is in the same loop.
#include <algorithm>
#include <ranges>

#include "ir/operators.h"
#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;

const BookkeepingRewrite kSinkValue{kSink, "sink-value", "A value is computed on the path that uses it."};

struct Usage {
  BlockId dominator;         ///< The nearest common dominator of the uses visited so far.
  bool hasStackUse = false;  ///< `dominator` itself has a use that could take the value from the stack.
};

bool canMove(const FunctionEditor& editor, const Inst& inst, BlockId from, BlockId to) {
  const Effects effects = editor.getEffects(inst);
  // A `try` body can be re-executed through its handler without being part of a loop.
  return effects.empty() || (effects == Effect::Allocates && editor.function[from].scope == editor.function[to].scope);
}

Changes sinkValues(FunctionContext& editor) {
  Function& function = editor.function;
  const Cfg& cfg = editor.getCfg();
  if (function.getBlockCount() == 1 || !editor.isEnabled(kSinkValue)) return {};
  IdVector<Value, Usage> usages(function.getValueCount());
  const auto recordUse = [&](Value value, BlockId block, bool isOperand) {
    if (function[value].isFloating()) return;
    Usage& usage = usages[value];
    const BlockId common = usage.dominator ? cfg.findCommonDominator(usage.dominator, block) : block;
    usage = {common, (common == usage.dominator && usage.hasStackUse) || (common == block && isOperand)};
  };

  IdVector<BlockId, Values> sunkValues(function.getBlockCount());
  bool changed = false;
  for (const BlockId id : function.blocks.getIds().asReversed()) {
    for (const Edge& edge : function[id].edges)
      for (const Value arg : edge.args) recordUse(arg, id, function[id].edges.size() == 1 && edge.target > id);
    for (Value& value : std::views::reverse(function[id].code)) {
      const Inst& inst = function[value];
      const Usage usage = usages[value];
      const bool shouldSink = usage.hasStackUse && usage.dominator != id &&
                              cfg.getLoop(usage.dominator) == cfg.getLoop(id) && !isPinned(inst) &&
                              !inst.result.isVoid() && canMove(editor, inst, id, usage.dominator);
      for (const Value operand : inst.operands) recordUse(operand, shouldSink ? usage.dominator : id, true);
      if (!shouldSink) continue;
      editor.record(kSinkValue, value, "the same, in a later block");
      sunkValues[usage.dominator].push_back(std::exchange(value, {}));
      changed = true;
    }
  }
  if (!changed) return {};
  for (const BlockId id : function.blocks.getIds()) {
    function[id].code.eraseIf([](Value value) { return !value; });
    std::ranges::reverse(sunkValues[id]);
    function.insertAtStart(id, sunkValues[id]);
  }
  return Changed::Code;
}

}  // namespace

const FunctionPass kSink{{"sink", "Moves values down to the blocks that use them."}, sinkValues};

}  // namespace whittle::passes
