// If-conversion: replaces a branch between two cheap values by a `select`, and merges two branches to the same target.
//
//   (if (result i32) C (then (local.get $x)) (else (i32.const 1)))  =>  (select (local.get $x) (i32.const 1) C)
//
// Both arms are now executed, so only arithmetic that has no side effect and cannot trap is speculated.
#include <algorithm>

#include "ir/operators.h"
#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kBranchToSelect{kFormSelects, "branch-to-select",
                              "A branch that only chooses between two cheap values becomes a `select`."};
const Rewrite kJoinConditions{kFormSelects, "join-conditions",
                              "Two branches to one target become one, with a combined condition."};

class SelectFormer : FunctionTransform {
 public:
  using FunctionTransform::FunctionTransform;

  bool transformFunction() {
    for (const BlockId block : function_.blocks.getIds().asReversed())
      if (function_.getTerminator(block).op == Op::BrIf)
        changed_ = formSelect(block) || mergeConditions(block) || changed_;
    return changed_;
  }

 private:
  /// A successor path of a branch: its final edge, and its intermediate block, if any.
  struct Arm {
    Edge exit;
    BlockId block;
  };

  /// Returns whether block `target` can be executed speculatively at the end of `source`.
  bool canSpeculate(BlockId source, BlockId target) const {
    const Block& block = function_[target];
    if (cfg_.getInEdges(target).size() != 1 || !block.params.empty() || block.scope != function_[source].scope ||
        block.getBody().size() > editor_.getCostModel(source).maxSpeculatedInsts)
      return false;
    return std::ranges::all_of(block.getBody(), [&](Value value) {
      const Op op = function_[value].op;
      return (isScalar(op) || op == Op::Select) && wasm::getOpcodeInfo(op).effects.empty() &&
             to32BitOp(op) != Op::F32Div && to32BitOp(op) != Op::F32Sqrt;
    });
  }

  Arm getArm(BlockId source, u32 index) const {
    const Edge& edge = function_[source].edges[index];
    if (function_.getTerminator(edge.target).op != Op::Br || !canSpeculate(source, edge.target)) return {edge, {}};
    return {function_[edge.target].edges[0], edge.target};
  }

  void speculateBlock(BlockId target, BlockId source) {
    if (!source) return;
    for (const Value value : function_[source].getBody()) function_.insertBeforeTerminator(target, value);
    function_[source].code = {function_[source].getTerminator()};
  }

  bool formSelect(BlockId block) {
    Arm taken = getArm(block, 0);
    const Arm other = getArm(block, 1);
    if (taken.exit.target != other.exit.target || !editor_.isEnabled(kBranchToSelect)) return false;
    Values& args = taken.exit.args;
    const auto differing = std::ranges::mismatch(args, other.exit.args);
    if (differing.in1 == args.end() || !std::equal(differing.in1 + 1, args.end(), differing.in2 + 1)) return false;
    const ValType type = function_[*differing.in1].result;
    if (type.isRef()) return false;

    speculateBlock(block, taken.block);
    speculateBlock(block, other.block);
    const Value branch = function_[block].getTerminator();
    const Value select = function_.createInst({.op = Op::Select, .origin = function_[branch].origin}, type,
                                              {*differing.in1, *differing.in2, function_[branch].operands[0]});
    editor_.record(kBranchToSelect, branch, select);
    *differing.in1 = function_.insertBeforeTerminator(block, select);
    function_.setJump(block, taken.exit);
    return true;
  }

  /// `br_if L; br_if L` is a byte longer than `i32.or; br_if L`.
  bool mergeConditions(BlockId block) {
    if (editor_.getCostModel(block).objective != Objective::Size || !editor_.isEnabled(kJoinConditions)) return false;
    for (const u32 side : {0U, 1U}) {
      const Edge shared = function_[block].edges[side];
      const BlockId second = function_[block].edges[1 - side].target;
      if (second == block || function_.getTerminator(second).op != Op::BrIf || !canSpeculate(block, second)) continue;
      if (function_[second].edges[side] != shared || function_[second].edges[1 - side].target == shared.target)
        continue;
      const Values conditions{function_.getTerminator(block).operands[0], function_.getTerminator(second).operands[0]};
      if (side == 1 && !std::ranges::all_of(conditions, [&](Value value) { return isComparison(function_[value].op); }))
        continue;

      speculateBlock(block, second);
      const Value branch = function_[block].getTerminator();
      const Value joined = function_.createInst(
          {.op = side == 0 ? Op::I32Or : Op::I32And, .origin = function_[branch].origin}, ValType::I32, conditions);
      editor_.applyEdit(kJoinConditions, branch,
                        [&] { function_[branch].operands[0] = function_.insertBeforeTerminator(block, joined); });
      function_[branch].origin = kNone;
      function_[block].edges = function_[second].edges;
      return true;
    }
    return false;
  }

  const Cfg& cfg_ = editor_.getCfg();
};

}  // namespace

const FunctionPass kFormSelects{
    {"form-selects", "Replaces short branches by arithmetic."},
    [](FunctionContext& editor) { return toChanges(SelectFormer(editor).transformFunction(), Changed::ControlFlow); }};

}  // namespace whittle::passes
