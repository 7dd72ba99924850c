// Unreachable path pruning: under `trapsNeverHappen`, removes code that always ends in a trap, and the branches to it.
//
//   if (c) { store p x; unreachable }; A  =>  A
//
// By assumption, such code never runs. A loop, an atomic, or a call that may throw or not return can prevent a path
// from reaching its trap, so each of the three stops the backward propagation.
#include <algorithm>

#include "ir/operators.h"
#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kTrappingCode{kTrapPaths, "doomed-code", "Since traps never happen, code that always traps is removed."};
const Rewrite kTrapBranch{kTrapPaths, "doomed-branch",
                          "Since traps never happen, a branch to code that always traps is removed."};

class TrapPathPruner : FunctionTransform {
 public:
  using FunctionTransform::FunctionTransform;

  bool transformFunction() {
    editor_.orderBlocks();
    for (const BlockId block : function_.blocks.getIds().asReversed()) {
      const Op op = function_.getTerminator(block).op;
      if (op == Op::Br || op == Op::BrIf || op == Op::BrTable) pruneEdges(block);
      if (function_.getTerminator(block).op == Op::Unreachable) pruneCode(block);
    }
    return changed_;
  }

 private:
  void pruneEdges(BlockId block) {
    auto& edges = function_[block].edges;
    const auto isTrapEdge = [&](const Edge& edge) { return alwaysTraps_[edge.target] != 0; };
    if (std::ranges::none_of(edges, isTrapEdge) || !editor_.isEnabled(kTrapBranch)) return;
    const Value terminator = function_[block].getTerminator();
    changed_ = true;
    editor_.applyEdit(kTrapBranch, terminator, [&] {
      if (function_[terminator].op == Op::BrTable) redirectCases(block);
      edges.eraseIf(isTrapEdge);
      if (edges.size() == 1) function_.setJump(block, edges[0]);
      if (edges.empty()) function_[terminator] = {{.op = Op::Unreachable, .origin = function_[terminator].origin}};
    });
  }

  /// Renumbers the `br_table` of `block` for the remaining edges. A removed case reuses the previous case's edge.
  void redirectCases(BlockId block) {
    std::vector<u32> newIndices;
    u32 kept = 0;
    for (const Edge& edge : function_[block].edges)
      newIndices.push_back(alwaysTraps_[edge.target] != 0 ? kNone : kept++);
    std::vector<u32>& table = function_.tables[function_.getTerminator(block).index];
    u32 previous = 0;
    for (u32& edge : table) edge = previous = newIndices[edge] != kNone ? newIndices[edge] : previous;
  }

  void pruneCode(BlockId block) {
    auto& code = function_[block].code;
    while (code.size() > 1 && editor_.isEnabled(kTrappingCode)) {
      const Value last = code[code.size() - 2];
      const Effects effects = editor_.getEffects(function_[last]);
      if (isPinned(function_[last]) || effects.has({Effect::Throws, Effect::Diverges, Effect::Synchronizes})) break;
      editor_.record(kTrappingCode, last, "");
      code.erase(code.size() - 2);
      changed_ = true;
    }
    alwaysTraps_[block] = code.size() == 1;
  }

  IdVector<BlockId, u8> alwaysTraps_{function_.getBlockCount()};  ///< The block contains only `unreachable`.
};

}  // namespace

const FunctionPass kTrapPaths{
    {"trap-paths", "Removes the paths that must trap, if traps never happen."}, [](FunctionContext& editor) {
      return toChanges(editor.policy.trapsNeverHappen && TrapPathPruner(editor).transformFunction(),
                       Changed::ControlFlow);
    }};

}  // namespace whittle::passes
