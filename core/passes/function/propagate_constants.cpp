// Sparse conditional constant propagation (SCCP), which also propagates copies, for functions with loops.
//
//   x = 1; loop { if (x != 1) x = 2; f(x) }  =>  loop { f(1) }
//
// The analysis is optimistic: it assumes that a block is unreachable, and that a parameter equals its first argument,
// until disproved. The function is modified only after a fixed point is reached.
#include "analysis/folding.h"
#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;

const BookkeepingRewrite kLoopInvariant{
    kPropagateConstants, "unchanging-local",
    "A local that has the same value in every loop iteration is replaced by that value."};

constexpr u32 kMaxIterations = 8;

class ConstantPropagator : FunctionTransform {
 public:
  using FunctionTransform::FunctionTransform;

  bool transformFunction() {
    for (u32 iteration = 0; runPropagationPass(); ++iteration)
      if (iteration == kMaxIterations) return false;
    return applyResults();
  }

 private:
  static constexpr u32 kUnreached = kNone;
  static constexpr u32 kAnyEdge = kNone - 1;

  Value getLeader(Value value) const {
    return value.index < leaders_.size() && leaders_[value] ? leaders_[value] : value;
  }
  bool isTaken(Incoming in) const { return exits_[in.source] == kAnyEdge || exits_[in.source] == in.edge; }

  /// Runs one iteration over all blocks. Returns whether the state of a loop header changed.
  bool runPropagationPass() {
    for (const BlockId block : function_.blocks.getIds()) {
      if (block != kEntry && std::ranges::none_of(cfg_.getInEdges(block), [&](Incoming in) { return isTaken(in); }))
        continue;
      if (block != kEntry) mergeParams(block);
      for (const Value value : function_[block].getBody())
        leaders_[value] =
            analysis::foldScalar(function_, function_[value], [&](Value operand) { return getLeader(operand); });
      const u32 exit = findTakenEdge(function_.getTerminator(block));
      exits_[block] = exits_[block] == kUnreached || exits_[block] == exit ? exit : kAnyEdge;
    }
    bool changed = false;
    for (const BlockId block : function_.blocks.getIds())
      if (cfg_.isLoopHeader(block) && exits_[block] != kUnreached) changed = mergeParams(block) || changed;
    return changed;
  }

  bool mergeParams(BlockId block) {
    bool changed = false;
    for (u32 i = 0; i < function_[block].params.size(); ++i) {
      const Value param = function_[block].params[i];
      if (leaders_[param] == param) continue;
      Value common;
      for (const Incoming& in : cfg_.getInEdges(block)) {
        const Value arg = getEdge(function_, in).args[i];
        if (isTaken(in) && arg != param) common = !common || common == getLeader(arg) ? getLeader(arg) : param;
        if (common == param) break;
      }
      changed = std::exchange(leaders_[param], common) != common || changed;
    }
    return changed;
  }

  u32 findTakenEdge(const Inst& terminator) const {
    if (terminator.op != Op::BrIf && terminator.op != Op::BrTable) return kAnyEdge;
    const Inst& selector = function_[getLeader(terminator.operands[0])];
    return selector.isInteger() ? analysis::getTakenEdge(function_, terminator, selector.getBits()) : kAnyEdge;
  }

  bool applyResults() {
    for (const BlockId block : function_.blocks.getIds()) {
      if (exits_[block] == kUnreached) continue;
      for (const Value param : function_[block].params) {
        if (getLeader(param) == param) continue;
        if (function_[param].origin != kNone) editor_.record(kLoopInvariant, param, getLeader(param));
        function_.setReplacement(param, getLeader(param));
        changed_ = true;
      }
    }
    if (!changed_) return false;
    // A value may dominate its new uses only after the non-executable edges are removed.
    for (const BlockId block : function_.blocks.getIds())
      if (exits_[block] < kAnyEdge) function_.setJump(block, function_[block].edges[exits_[block]]);
    function_.applyReplacements();
    return true;
  }

  const Cfg& cfg_ = editor_.getCfg();
  IdVector<Value, Value> leaders_{function_.getValueCount()};
  /// The index of the only executable edge, `kUnreached` or `kAnyEdge`.
  IdVector<BlockId, u32> exits_{function_.getBlockCount(), kUnreached};
};

Changes propagateConstants(FunctionContext& editor) {
  if (!editor.getCfg().hasLoops() || !editor.isEnabled(kLoopInvariant)) return {};
  return toChanges(ConstantPropagator(editor).transformFunction(), Changed::ControlFlow);
}

}  // namespace

const FunctionPass kPropagateConstants{
    {"propagate-constants", "Propagates constants and copies through loops, along executable edges."},
    propagateConstants};

}  // namespace whittle::passes
