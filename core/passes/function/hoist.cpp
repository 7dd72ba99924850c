// Code hoisting: moves the common prefix of both arms of a branch before the branch.
//
//   if (c) { f(1); A } else { f(1); B }  =>  f(1); if (c) A else B
//
// The prefix ran first on both paths, and the condition is already computed, so the execution order is unchanged.
#include "ir/operators.h"
#include "passes/function/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kCommonPrefix{kHoist, "common-head", "Code that begins both arms of a branch is kept once, before it."};

constexpr u32 kMaxPrefixInsts = 32;

class Hoister : FunctionTransform {
 public:
  using FunctionTransform::FunctionTransform;

  bool transformFunction() {
    for (const BlockId block : function_.blocks.getIds()) {
      if (function_.getTerminator(block).op != Op::BrIf || !isArm(block, 0) || !isArm(block, 1)) continue;
      auto& left = function_[function_[block].edges[0].target].code;
      const std::span<const Value> right = function_[function_[block].edges[1].target].getBody();
      const u32 length = findBestLength(std::span(left).first(left.size() - 1), right);
      for (u32 i = 0; i < length; ++i) {
        editor_.record(kCommonPrefix, right[i], "");
        function_[left[i]].flags = function_[left[i]].flags & function_[right[i]].flags;
        function_[left[i]].origin = editor_.module.mergeOrigins(function_[left[i]].origin, function_[right[i]].origin);
        function_.setReplacement(right[i], function_.insertBeforeTerminator(block, left[i]));
      }
      left.truncate(static_cast<u32>(std::shift_left(left.begin(), left.end(), length) - left.begin()));
      changed_ = changed_ || length > 0;
    }
    if (changed_) function_.applyReplacements();
    return changed_;
  }

 private:
  bool isArm(BlockId block, u32 edge) const {
    const BlockId arm = function_[block].edges[edge].target;
    return cfg_.getInEdges(arm).size() == 1 && function_[arm].params.empty() &&
           function_[arm].scope == function_[block].scope;
  }

  /// Returns the most profitable prefix length to hoist. A hoisted value that the arms still use costs a local.
  u32 findBestLength(std::span<const Value> left, std::span<const Value> right) {
    u32 best = 0;
    i32 bestSaving = 0;
    i32 saving = 0;
    for (u32 i = 0; i < std::min({count(left), count(right), kMaxPrefixInsts}); ++i) {
      const Inst& a = function_[left[i]];
      const Inst& b = function_[right[i]];
      if (!a.isIdenticalTo(b) || a.operands.size() != b.operands.size() ||
          a.flags.has(InstFlag::NeverInline) != b.flags.has(InstFlag::NeverInline))
        break;
      if (i + 1 < left.size() && isPinned(function_[left[i + 1]])) break;
      if (i + 1 < right.size() && isPinned(function_[right[i + 1]])) break;
      if (uses_.size() == 0) uses_ = function_.countUses();
      for (u32 k = 0; k < a.operands.size(); ++k) {
        const auto index = static_cast<size_t>(std::find(left.begin(), left.begin() + i, a.operands[k]) - left.begin());
        if (b.operands[k] != (index < i ? right[index] : a.operands[k])) return best;
        saving += index < i ? getLiveOutCost(left[index], right[index]) : computeReadSize(function_[a.operands[k]]);
      }
      saving += static_cast<i32>(wasm::getEncodedSize(a)) - (a.result.isVoid() ? 0 : getLiveOutCost(left[i], right[i]));
      if (saving > bestSaving) std::tie(best, bestSaving) = std::pair(i + 1, saving);
    }
    return best;
  }

  i32 getLiveOutCost(Value left, Value right) const {
    return uses_[left] == 1 && uses_[right] == 1 ? 3 * cost::kAccess : cost::kAccess;
  }

  const Cfg& cfg_ = editor_.getCfg();
  IdVector<Value, u32> uses_;
};

}  // namespace

const FunctionPass kHoist{{"hoist", "Moves code out of both arms of a branch."}, [](FunctionContext& editor) {
                            return toChanges(editor.isEnabled(kCommonPrefix) && Hoister(editor).transformFunction());
                          }};

}  // namespace whittle::passes
