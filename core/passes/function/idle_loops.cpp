// Dead loop elimination: removes a loop that only updates induction variables.
//
//   i = 0; do i += 1 while (i < 10); f()  =>  f()
//
// The loop has no side effect, no inner loop and no live-out value. Its only exit tests an induction variable, and is
// provably taken. Any other loop may be infinite, and is kept.
#include <vector>

#include "analysis/induction_variables.h"
#include "analysis/value_range.h"
#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;
using analysis::ValueRange;

const Rewrite kDeadLoop{kDeadLoops, "only-counts", "A loop that has no effect, and is certain to end, is removed."};

constexpr u32 kMaxLoopBlocks = 32;

ValueRange getValueRange(const Inst& inst) {
  const u64 mask = ValueRange::getTypeMask(inst.result);
  return inst.isInteger() ? ValueRange::fromConstant(mask, inst.getBits()) : ValueRange::makeFullRange(mask);
}

/// Returns whether the loop at `header` has no side effect, no inner loop and exactly one exit.
bool isRemovableLoop(const FunctionEditor& editor, const Cfg& cfg, BlockId header) {
  if (cfg.getLoopEnd(header).index - header.index > kMaxLoopBlocks) return false;
  u32 exits = 0;
  for (const BlockId block : IdRange(header, cfg.getLoopEnd(header))) {
    if (!cfg.isInLoop(block, header)) continue;
    if (cfg.getLoop(block) != header) return false;
    for (const Value value : editor.function[block].code)
      if (!editor.isRemovable(editor.function[value])) return false;
    for (const Edge& edge : editor.function[block].edges) exits += cfg.isInLoop(edge.target, header) ? 0 : 1;
  }
  return exits == 1;
}

Changes removeDeadLoops(FunctionContext& editor) {
  const Cfg& cfg = editor.getCfg();
  if (!cfg.hasLoops() || !editor.isEnabled(kDeadLoop)) return {};
  Function& function = editor.function;
  std::vector<Incoming> exits;
  for (const BlockId header : function.blocks.getIds()) {
    if (!cfg.isLoopHeader(header) || cfg.getInEdges(header).size() != 2 || !isRemovableLoop(editor, cfg, header))
      continue;
    const Values& initialValues = getEdge(function, cfg.getInEdges(header)[0]).args;
    for (const analysis::InductionExitTest& test : analysis::findInductionExitTests(function, cfg, header)) {
      const Incoming exit{test.edge.source, 1 - test.edge.edge};
      if (cfg.isInLoop(getEdge(function, exit).target, header) ||
          !test.computeRange(getValueRange(function[initialValues[test.param]]), getValueRange(function[test.bound])))
        continue;
      exits.push_back(exit);
      break;
    }
  }
  if (exits.empty()) return {};

  const IdVector<Value, BlockId> definingBlocks = function.findDefiningBlocks();
  std::vector<bool> hasLiveOut(function.getBlockCount());
  const auto recordUse = [&](Value value, BlockId user) {
    const BlockId loop = definingBlocks[value] ? cfg.getLoop(definingBlocks[value]) : BlockId();
    if (loop && loop != cfg.getLoop(user)) hasLiveOut[loop.index] = true;
  };
  for (const BlockId block : function.blocks.getIds())
    function.forEachUse(block, [&](Value use) { recordUse(use, block); });
  for (const Incoming exit : exits)
    for (const Value arg : getEdge(function, exit).args) recordUse(arg, getEdge(function, exit).target);
  std::erase_if(exits, [&](Incoming exit) { return hasLiveOut[cfg.getLoop(exit.source).index]; });
  for (const Incoming exit : exits) {
    editor.record(kDeadLoop, function[exit.source].getTerminator(), "its exit");
    function.setJump(exit.source, getEdge(function, exit));
  }
  return toChanges(!exits.empty(), Changed::ControlFlow);
}

}  // namespace

const FunctionPass kDeadLoops{{"idle-loops", "Removes loops that do nothing."}, removeDeadLoops};

}  // namespace whittle::passes
