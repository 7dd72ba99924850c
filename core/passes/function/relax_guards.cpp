// Redundant check elimination: weakens or removes guards (`ref.cast`, `ref.as_non_null`) to the type that uses require.
//
//   (struct.get $T 0 (ref.as_non_null X))  =>  (struct.get $T 0 X)
//
// A check that may fail is kept, unless `trapsNeverHappen` is set or a later instruction performs the same check with
// no observable effect in between. A backward walk analyzes the guards, and a forward walk rewrites them.
#include <optional>
#include <ranges>

#include "ir/operand_types.h"
#include "passes/function/passes.h"
#include "wasm/text.h"

namespace whittle::passes {
namespace {

using namespace ir;
using enum wasm::Op;

const Rewrite kProvenGuard{kRelaxGuards, "proven-guard",
                           "A cast or null check that must pass is weakened to the type that its uses need."};
const Rewrite kImpliedGuard{kRelaxGuards, "implied-guard",
                            "A cast or null check is merged into another, with no side effect between them."};
const Rewrite kAssumedGuard{
    kRelaxGuards, "promised-guard",
    "Since traps never happen, a cast or null check is weakened to the type that its uses need."};

bool isGuard(Op op) { return op == RefCast || op == RefAsNonNull; }

class GuardRelaxer : FunctionTransform {
 public:
  GuardRelaxer(FunctionEditor& editor, bool trapsNeverHappen)
      : FunctionTransform(editor), trapsNeverHappen_(trapsNeverHappen) {}

  bool transformFunction() {
    editor_.orderBlocks();
    if (!findRoots()) return false;
    // With `trapsNeverHappen` the analysis does not modify the function, so it can run first, for the report.
    std::optional<GuardRelaxer> assumingNoTraps;
    if (editor_.remarks.isFull()) {
      assumingNoTraps.emplace(editor_, true).findRoots();
      assumingNoTraps->analyzeGuards();
    }
    analyzeGuards();
    if (assumingNoTraps) explainGuards(*assumingNoTraps);
    if (!changed_) return false;
    for (const BlockId block : function_.blocks.getIds()) rewriteBlock(block);
    function_.applyReplacements();
    return true;
  }

 private:
  /// A later instruction that traps if its check fails. Valid only while `region` equals `region_`.
  struct LaterCheck {
    Value inst;
    u32 region = 0;
  };

  struct State {
    Value root;        ///< For a guard: its operand with all guards stripped.
    ValType required;  ///< The widest type that satisfies all uses. `Void` if there are none.
    Value requiredBy;
    const Rewrite* rewrite = nullptr;
    ValType checkedType;  ///< The type to check after rewriting. `Void` if the guard is removed.
    bool isCast = false;  ///< Whether the guard checks more than non-nullness.
    Value mergedInto;
    LaterCheck nullCheck;  ///< This and `cast` are set only for a root.
    LaterCheck cast;
  };

  Value getRoot(Value value) const { return states_[value].root ? states_[value].root : value; }
  Value getPendingCheck(LaterCheck check) const { return check.region == region_ ? check.inst : Value(); }

  bool findRoots() {
    for (const ir::Block& block : function_.blocks) {
      for (const Value value : block.code) {
        if (!isGuard(function_[value].op)) continue;
        states_[value].root = getRoot(function_[value].operands[0]);
        guards_.push_back(value);
      }
    }
    return !guards_.empty();
  }

  void analyzeGuards() {
    for (const BlockId block : function_.blocks.getIds().asReversed()) visitBlock(block);
  }

  /// Returns the greatest common subtype of `left` and `right`, or `Void` if their heap types are unrelated.
  ValType meetTypes(ValType left, ValType right) const {
    if (!types_.isSubtype(left.getHeap(), right.getHeap())) std::swap(left, right);
    if (!types_.isSubtype(left.getHeap(), right.getHeap())) return {};
    return right.isNullable() ? left : left.asNonNull();
  }

  void requireType(Value value, ValType type, Value user) {
    if (type.isVoid()) return;
    State& state = states_[value];
    ValType combined = state.required.isVoid() ? type : meetTypes(state.required, type);
    if (combined.isVoid()) combined = function_[value].result;
    if (std::exchange(state.required, combined) != combined) state.requiredBy = user;
  }

  void visitBlock(BlockId block) {
    ++region_;
    for (const Edge& edge : function_[block].edges) {
      for (u32 i = 0; i < edge.args.size(); ++i) {
        const Value param = function_[edge.target].params[i];
        if (!function_[param].result.isRef() || edge.args[i] == param) continue;
        // At a back edge, not all uses in the loop have been visited yet.
        if (edge.target <= block) {
          requireType(edge.args[i], function_[param].result, function_[block].getTerminator());
        } else {
          requireType(edge.args[i], getRequirement(param), states_[param].requiredBy);
        }
      }
    }
    for (const Value value : std::views::reverse(function_[block].code)) visitInst(value);
  }

  ValType getRequirement(Value value) const {
    const ValType required = states_[value].required;
    return required.isVoid() ? ValType::makeRef(types_.getTopType(function_[value].result.getHeap()), true) : required;
  }

  void visitInst(Value value) {
    const Inst& inst = function_[value];
    if (isGuard(inst.op)) return visitGuard(value);
    for (u32 i = 0; i < inst.operands.size(); ++i) {
      if (!function_[inst.operands[i]].result.isRef()) continue;
      if (inst.op == SelectTyped) {
        requireType(inst.operands[i], getRequirement(value), states_[value].requiredBy);
      } else {
        requireType(inst.operands[i], getRequiredType(editor_.module, function_, inst, i), value);
      }
    }
    if (wasm::hasConflict(Effect::Traps, editor_.getEffects(inst))) ++region_;
    if (const u32 operand = getDereferencedOperand(inst); operand != kNone)
      states_[getRoot(inst.operands[operand])].nullCheck = {value, region_};
  }

  /// Returns the widest type that `guard` can check while satisfying its uses and preserving its traps.
  ValType computeMinCheck(Value guard, const Rewrite& rewrite) const {
    const ValType declared = function_[guard].result;
    if (!editor_.isEnabled(rewrite)) return declared;
    if (&rewrite != &kImpliedGuard) return getRequirement(guard);
    const State& root = states_[getRoot(guard)];
    const Value cast = getPendingCheck(root.cast);
    const bool defersType = cast && types_.isSubtype(states_[cast].checkedType.getHeap(), declared.getHeap());
    const bool defersNull = declared.isNullable() || getPendingCheck(root.nullCheck) || cast;
    return ValType::makeRef(defersType ? getRequirement(guard).getHeap() : declared.getHeap(),
                            defersNull && getRequirement(guard).isNullable());
  }

  void visitGuard(Value guard) {
    const Inst& inst = function_[guard];
    const Value operand = inst.operands[0];
    const ValType from = function_[operand].result;
    const bool isProven = inst.flags.has(InstFlag::CannotTrap);
    const Rewrite& rewrite = isProven ? kProvenGuard : trapsNeverHappen_ ? kAssumedGuard : kImpliedGuard;
    State& state = states_[guard];
    State& root = states_[state.root];

    const ValType minCheck = computeMinCheck(guard, rewrite);
    const bool isCast =
        inst.op == RefCast && (!types_.isSubtype(from.getHeap(), minCheck.getHeap()) || !editor_.isEnabled(rewrite));
    if (!isCast && (minCheck.isNullable() || !from.isNullable()) && editor_.isEnabled(rewrite)) {
      requireType(operand, getRequirement(guard), state.requiredBy);
    } else if (!isCast) {
      state.checkedType = from.asNonNull();
      requireType(operand, getRequirement(guard).asNullable(), state.requiredBy);
    } else {
      // Widening a cast helps only with `trapsNeverHappen`. A proven cast may also be fused into a `br_on_cast`.
      state.checkedType = &rewrite == &kAssumedGuard ? minCheck : inst.result;
    }
    state.isCast = isCast;
    if (state.checkedType != inst.result) setRewrite(guard, rewrite);

    if (isCast && !isProven && editor_.isEnabled(kImpliedGuard)) mergeLaterGuards(guard);
    if (&rewrite == &kImpliedGuard && editor_.isEnabled(rewrite)) {
      const bool defersNull = !inst.result.isNullable() && from.isNullable() && state.checkedType.isVoid();
      if (defersNull) deferCheck(getPendingCheck(root.nullCheck) ? root.nullCheck.inst : root.cast.inst, true);
      if (!isCast && !types_.isSubtype(from.getHeap(), inst.result.getHeap())) deferCheck(root.cast.inst, false);
    }
    if (state.checkedType.isVoid()) return;
    if (!state.checkedType.isNullable()) root.nullCheck = {guard, region_};
    if (isCast) root.cast = {guard, region_};
  }

  void setRewrite(Value guard, const Rewrite& rewrite) {
    states_[guard].rewrite = &rewrite;
    changed_ = true;
  }

  /// Makes `later` responsible for a removed check, which invalidates any proof that it cannot trap.
  void deferCheck(Value later, bool isNullCheck) {
    Inst& inst = function_[later];
    inst.flags = inst.flags.without(InstFlag::CannotTrap);
    if (isNullCheck && states_[later].isCast) states_[later].checkedType = states_[later].checkedType.asNonNull();
  }

  /// Merges the checks of later guards on the same root into `guard`, a cast that must be kept.
  void mergeLaterGuards(Value guard) {
    State& state = states_[guard];
    State& root = states_[state.root];
    for (LaterCheck* check : {&root.cast, &root.nullCheck}) {
      const Value later = getPendingCheck(*check);
      if (!later || !isGuard(function_[later].op) || states_[later].checkedType.isVoid()) continue;
      // A null check's type is that of its operand before relaxation, so merging it would undo the relaxation.
      if (!states_[later].isCast && (trapsNeverHappen_ || function_[later].operands[0] != guard)) continue;
      const ValType combined = meetTypes(state.checkedType, states_[later].checkedType);
      if (combined.isVoid()) continue;
      state.checkedType = combined;
      states_[later].checkedType = {};
      states_[later].mergedInto = guard;
      setRewrite(later, kImpliedGuard);
    }
  }

  std::string_view formatOutcome(Value guard) const {
    if (states_[guard].checkedType.isVoid()) return "removed";
    return states_[guard].rewrite != nullptr ? "relaxed" : "kept";
  }

  void explainGuards(const GuardRelaxer& assumingNoTraps) const {
    for (const Value guard : guards_) {
      const State& state = states_[guard];
      GuardRemark remark{.location = {function_.getInputIndex(), function_[guard].origin},
                         .checked = toText(editor_.module, function_[guard].result),
                         .needed = toText(editor_.module, getRequirement(guard)),
                         .outcome = formatOutcome(guard)};
      if (const ValType remaining = assumingNoTraps.states_[guard].checkedType; !state.checkedType.isVoid()) {
        const bool wouldRelax =
            remaining.isVoid() || (remaining != state.checkedType && types_.isSubtype(state.checkedType, remaining));
        if (wouldRelax) remark.outcomeIfTrapsNeverHappen = assumingNoTraps.formatOutcome(guard);
        remark.reason = wouldRelax ? "It checks more than its uses need, but it may trap, and a trap must stay."
                                   : "Its uses need the type that it gives.";
        if (!editor_.isEnabled(kAssumedGuard) && !wouldRelax) remark.reason = "The policy disables promised-guard.";
      }
      if (state.requiredBy) {
        remark.use = toText(editor_.module, function_, state.requiredBy);
        remark.useLocation = {function_.getInputIndex(), function_[state.requiredBy].origin};
      }
      editor_.remarks.recordGuard(std::move(remark));
    }
  }

  /// Returns whether the type of `value`, which forwards `source`, is too narrow for `source`.
  bool mustWiden(Value value, Value source) {
    const ValType type = function_[value].result;
    return type.isRef() && !types_.isSubtype(function_[function_.resolveValue(source)].result, type);
  }

  void rewriteBlock(BlockId block) {
    for (const Value value : function_[block].code) {
      Inst& inst = function_[value];
      if (isGuard(inst.op)) rewriteGuard(value);
      if (inst.op == SelectTyped && (mustWiden(value, inst.operands[0]) || mustWiden(value, inst.operands[1])))
        inst.setType(inst.result = getRequirement(value));
    }
    for (const Edge& edge : function_[block].edges)
      for (u32 i = 0; i < edge.args.size(); ++i)
        if (const Value param = function_[edge.target].params[i]; mustWiden(param, edge.args[i]))
          function_[param].result = getRequirement(param);
  }

  void rewriteGuard(Value guard) {
    const State& state = states_[guard];
    Inst& inst = function_[guard];
    const Value operand = function_.resolveValue(inst.operands[0]);
    if (state.checkedType.isVoid()) {
      const Value replacement = state.mergedInto ? state.mergedInto : operand;
      editor_.record(*state.rewrite, guard, replacement);
      return function_.setReplacement(guard, replacement);
    }
    const auto applyChange = [&] {
      inst.op = state.isCast ? RefCast : RefAsNonNull;
      inst.result = state.isCast ? state.checkedType : function_[operand].result.asNonNull();
      inst.setType(state.isCast ? inst.result : ValType());
    };
    if (state.rewrite == nullptr) return applyChange();
    editor_.applyEdit(*state.rewrite, guard, applyChange);
  }

  const wasm::TypeSpace& types_ = editor_.module.types;
  IdVector<Value, State> states_{function_.getValueCount()};
  bool trapsNeverHappen_;
  std::vector<Value> guards_;
  u32 region_ = 0;  ///< Identifies the current run of instructions without observable effects.
};

Changes relaxGuards(FunctionContext& editor) {
  if (!editor.module.features.has({wasm::Feature::TypedReferences, wasm::Feature::Gc})) return {};
  return toChanges(GuardRelaxer(editor, editor.policy.trapsNeverHappen).transformFunction());
}

}  // namespace

const FunctionPass kRelaxGuards{{"relax-guards", "Weakens or removes casts and null checks."}, relaxGuards};

}  // namespace whittle::passes
