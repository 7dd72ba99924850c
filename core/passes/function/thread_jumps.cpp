// Jump threading: redirects an edge past a block that only tests and branches, if the outcome is known for that edge.
// This also undoes the dispatch loops of Go and asyncify.
//
//   a: goto t(0);  t(x): br_if x -> yes, no  =>  a: goto no
//
// The skipped code has no effect, and SSA form is rebuilt for its values. A back edge is threaded only to a later
// block, so no new cycle appears and the graph stays reducible.
#include <algorithm>

#include "analysis/folding.h"
#include "ir/operators.h"
#include "ir/promote.h"
#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kKnownOutcome{kThreadJumps, "known-outcome",
                            "A jump to a test whose outcome is known is redirected to the test's target."};
const Rewrite kDirectDispatch{
    kThreadJumps, "direct-dispatch",
    "A jump back to a dispatch loop, with a known state, is redirected to that state's code."};

constexpr u32 kMaxTestInsts = 3;

class JumpThreader : FunctionTransform {
 public:
  using FunctionTransform::FunctionTransform;

  bool transformFunction() {
    for (const BlockId block : function_.blocks.getIds())
      if (isThreadable(block))
        for (const Incoming& incoming : cfg_.getInEdges(block)) tryThreadEdge(incoming, block);
    if (!changed_) return false;
    editor_.invalidateCfg();
    demoteSkippedValues();
    promoteVariables(function_, editor_.getCfg());
    return true;
  }

 private:
  /// `value` replaces the skipped block's `original` in `block`, which splits the threaded edge.
  struct NewDefinition {
    Value original;
    Value value;
    BlockId block;
  };

  bool isThreadable(BlockId id) const {
    const Op op = function_.getTerminator(id).op;
    if ((op != Op::BrIf && op != Op::BrTable) || cfg_.getInEdges(id).size() < 2) return false;
    const std::span<const Value> body = function_[id].getBody();
    if (body.size() > kMaxTestInsts) return false;
    return std::ranges::all_of(body, [&](Value value) {
      const Op test = function_[value].op;
      return test == Op::RefIsNull || (isScalar(test) && wasm::getOpcodeInfo(test).effects.empty());
    });
  }

  Value getSubstitute(Value value) const {
    return value.index < substitutes_.size() && substitutes_[value] ? substitutes_[value] : value;
  }

  Value foldValue(Value value) {
    const Inst& inst = function_[value];
    if (inst.op != Op::RefIsNull)
      return analysis::foldScalar(function_, inst, [&](Value operand) { return getSubstitute(operand); });
    const Inst& reference = function_[getSubstitute(inst.operands[0])];
    const bool isNull = reference.op == Op::RefNull;
    return isNull || !reference.result.isNullable() ? function_.getNumber(ValType::I32, isNull) : Value();
  }

  /// Returns the index of the edge that `block` takes when entered through `incoming`, or `kNone` if unknown.
  u32 findTakenEdge(Incoming incoming, BlockId block) {
    for (const Value value : function_[block].getBody()) {
      substitutes_[value] = foldValue(value);
      if (!substitutes_[value]) return kNone;
    }
    const Inst& test = function_.getTerminator(block);
    const Value selector = getSubstitute(test.operands[0]);
    if (function_[selector].isInteger()) return analysis::getTakenEdge(function_, test, function_[selector].getBits());
    const Inst& earlier = function_.getTerminator(incoming.source);
    return test.op == Op::BrIf && earlier.op == Op::BrIf && earlier.operands[0] == selector ? incoming.edge : kNone;
  }

  void tryThreadEdge(Incoming incoming, BlockId block) {
    const bool isDispatch = cfg_.isLoopHeader(block);
    const Rewrite& rewrite = isDispatch ? kDirectDispatch : kKnownOutcome;
    if (!editor_.isEnabled(rewrite) || (isDispatch && incoming.source <= block)) return;
    substitutes_.growTo(function_.getValueCount());
    Values skipped = function_[block].params;
    for (u32 i = 0; i < skipped.size(); ++i) substitutes_[skipped[i]] = getEdge(function_, incoming).args[i];
    skipped.append(function_[block].getBody());

    const u32 outcome = findTakenEdge(incoming, block);
    if (outcome != kNone && (!isDispatch || isForwardEdge(function_[block].edges[outcome].target, incoming.source))) {
      editor_.record(rewrite, function_[incoming.source].getTerminator(), "the same, past the test");
      Edge threaded = function_[block].edges[outcome];
      for (Value& arg : threaded.args) arg = getSubstitute(arg);
      getEdge(function_, incoming) = std::move(threaded);
      const BlockId edgeBlock = function_.splitEdge(incoming.source, incoming.edge);
      for (const Value value : skipped) newDefinitions_.push_back({value, substitutes_[value], edgeBlock});
      changed_ = true;
    }
    for (const Value value : skipped) substitutes_[value] = {};
  }

  bool isForwardEdge(BlockId target, BlockId source) const { return target > source && target.index < blockCount_; }

  void demoteSkippedValues() {
    const IdVector<Value, BlockId> definingBlocks = function_.findDefiningBlocks();
    IdVector<Value, u32> variables(function_.getValueCount(), kNone);
    for (const NewDefinition& definition : newDefinitions_) {
      u32& variable = variables[definition.original];
      if (variable != kNone) continue;
      variable = function_.addVariable(function_[definition.original].result);
      const Value write = function_.createInst({.op = Op::LocalSet, .index = variable}, {}, {definition.original});
      function_.insertBeforeTerminator(definingBlocks[definition.original], write);
    }
    // The block on a threaded edge performs all its variable reads before any write.
    IdVector<BlockId, Values> writes(function_.getBlockCount());
    for (const auto& [original, value, block] : newDefinitions_)
      writes[block].push_back(function_.createInst({.op = Op::LocalSet, .index = variables[original]}, {}, {value}));

    for (const BlockId id : function_.blocks.getIds()) {
      Values reads;
      const auto readDemotedValue = [&](Value use) {
        if (use.index >= variables.size() || variables[use] == kNone || definingBlocks[use] == id) return use;
        reads.push_back(function_.createInst({.op = Op::LocalGet, .index = variables[use]}, function_[use].result));
        return reads.back();
      };
      for (const Value write : writes[id]) function_.insertBeforeTerminator(id, write);
      for (const Value value : function_[id].code) {
        // Creating a read may reallocate the instruction array, so the operands are temporarily moved out.
        Values operands = std::move(function_[value].operands);
        for (Value& operand : operands) operand = readDemotedValue(operand);
        function_[value].operands = std::move(operands);
      }
      for (Edge& edge : function_[id].edges)
        for (Value& arg : edge.args) arg = readDemotedValue(arg);
      function_.insertAtStart(id, reads);
    }
  }

  const Cfg& cfg_ = editor_.getCfg();
  const u32 blockCount_ = function_.getBlockCount();
  IdVector<Value, Value> substitutes_;
  std::vector<NewDefinition> newDefinitions_;
};

}  // namespace

const FunctionPass kThreadJumps{
    {"thread-jumps", "Redirects jumps past tests whose outcome is known."},
    [](FunctionContext& editor) { return toChanges(JumpThreader(editor).transformFunction()); }};

}  // namespace whittle::passes
