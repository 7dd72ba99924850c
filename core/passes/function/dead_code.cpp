// Dead code elimination (DCE) by mark and sweep from the side effects, which also removes unused cycles.
//
//   loop(i, n): f(i); goto loop(i + 1, n * 2)  =>  loop(i): f(i); goto loop(i + 1)
//
// A removed value has no side effect and no live use. Branches are always kept, so an infinite loop stays infinite.
#include <ranges>

#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;

const BookkeepingRewrite kUnreadLocal{kDeadCode, "unread-local", "A write of a local that is never read is removed."};

class DeadCodeEliminator : FunctionTransform {
 public:
  using FunctionTransform::FunctionTransform;

  bool transformFunction() {
    findReadVariables();
    // In reverse order, each value is visited after all its uses, except those on back edges.
    for (const BlockId block : function_.blocks.getIds().asReversed()) markBlock(block);
    if (!hasDead_) return false;
    if (!worklist_.empty()) drainWorklist();
    return removeDeadValues();
  }

 private:
  struct ParamLocation {
    BlockId block;
    u32 index = 0;
  };

  void findReadVariables() {
    isRead_.assign(function_.variables.size(), editor_.isEnabled(kUnreadLocal) ? 0 : 1);
    if (isRead_.empty()) return;
    for (const Block& block : function_.blocks)
      for (const Value value : block.code)
        if (function_[value].op == Op::LocalGet) isRead_[function_[value].index] = 1;
  }

  bool isRoot(const Inst& inst) const {
    return inst.op == Op::LocalSet ? isRead_[inst.index] != 0 : keepsUnusedValues_ || !editor_.isRemovable(inst);
  }

  void markBlock(BlockId id) {
    const Block& block = function_[id];
    isLive_[block.getTerminator()] = 1;
    for (const Value value : std::views::reverse(block.code)) {
      const Inst& inst = function_[value];
      if (isLive_[value] == 0 && !isRoot(inst)) {
        hasDead_ = true;
        continue;
      }
      isLive_[value] = 1;
      for (const Value operand : inst.operands) isLive_[operand] = 1;
    }
    for (u32 i = 0; id != kEntry && i < block.params.size(); ++i) {
      if (isLive_[block.params[i]] == 0) {
        hasDead_ = true;
        continue;
      }
      for (const Incoming& incoming : cfg_.getInEdges(id)) {
        const Value arg = getEdge(function_, incoming).args[i];
        if (std::exchange(isLive_[arg], 1) == 0 && incoming.source >= id) worklist_.push_back(arg);
      }
    }
  }

  void drainWorklist() {
    IdVector<Value, ParamLocation> params(function_.getValueCount());
    for (const BlockId block : function_.blocks.getIds())
      for (u32 i = 0; i < function_[block].params.size(); ++i) params[function_[block].params[i]] = {block, i};
    const auto markValueLive = [&](Value value) {
      if (std::exchange(isLive_[value], 1) == 0) worklist_.push_back(value);
    };
    while (!worklist_.empty()) {
      const Value value = worklist_.back();
      worklist_.pop_back();
      for (const Value operand : function_[value].operands) markValueLive(operand);
      if (const ParamLocation location = params[value]; location.block)
        for (const Incoming& incoming : cfg_.getInEdges(location.block))
          markValueLive(getEdge(function_, incoming).args[location.index]);
    }
  }

  bool removeDeadValues() {
    bool hasDeadParams = false;
    for (const BlockId id : function_.blocks.getIds()) {
      function_[id].code.eraseIf([&](Value value) {
        if (isLive_[value] != 0) return false;
        editor_.record(function_[value].op == Op::LocalSet ? kUnreadLocal : kUnusedValue, value, "");
        return changed_ = true;
      });
      for (const Value param : function_[id].params)
        hasDeadParams = hasDeadParams || (id != kEntry && isLive_[param] == 0);
    }
    if (hasDeadParams) function_.removeParams([&](Value param) { return isLive_[param] == 0; });
    return changed_ || hasDeadParams;
  }

  const Cfg& cfg_ = editor_.getCfg();
  IdVector<Value, u8> isLive_{function_.getValueCount()};
  bool keepsUnusedValues_ = !editor_.isEnabled(kUnusedValue);
  bool hasDead_ = false;
  std::vector<u8> isRead_;
  std::vector<Value> worklist_;  ///< Values marked live through a back edge, after the backward walk visited them.
};

}  // namespace

const Rewrite kUnusedValue{kDeadCode, "unused-value",
                           "A value that nothing uses, and whose computation has no effect, is removed."};
bool eliminateDeadCode(FunctionEditor& editor) { return DeadCodeEliminator(editor).transformFunction(); }

const FunctionPass kDeadCode{{"dead-code", "Removes unused instructions without side effects."},
                             [](FunctionContext& editor) { return toChanges(eliminateDeadCode(editor)); }};

}  // namespace whittle::passes
