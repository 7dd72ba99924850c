// Interprocedural constant folding, devirtualization and unreachable code removal, based on the flow analysis.
//
//   (struct.get $T 0 X), where field 0 of every possible X is 7  =>  (drop (ref.as_non_null X)) (i32.const 7)
//
// `FlowAnalysis` over-approximates the values of every execution. An instruction whose result is replaced is kept for
// its side effects, and one that never produces a result is kept so that it still traps or throws.
#include <algorithm>

#include "ir/operators.h"
#include "passes/closed_world/flow.h"
#include "passes/function/passes.h"
#include "wasm/stack_effect.h"

namespace whittle::passes {
namespace {

using namespace ir;

const Rewrite kConstantField{kClosedWorld, "constant-field",
                             "A field that holds one constant in all objects that reach a read is that constant."};
const Rewrite kNeverAllocated{kClosedWorld, "never-allocated",
                              "A cast, test or read takes account of the objects that never reach it."};
const Rewrite kConstantValue{kClosedWorld, "only-value", "A value that only one constant reaches is that constant."};
const Rewrite kSingleTarget{kClosedWorld, "only-target", "A call that only one function reaches becomes direct."};
const Rewrite kUnreachable{kClosedWorld, "never-runs",
                           "Code that whole-program analysis proves unreachable is removed."};

class KnownValueFolder : FunctionTransform {
 public:
  KnownValueFolder(FlowAnalysis& flow, FunctionEditor& editor, u32 index)
      : FunctionTransform(editor), flow_(flow), index_(index) {}

  bool foldFunction() {
    for (const BlockId block : function_.blocks.getIds()) {
      if (flow_.isReached(index_, block)) {
        foldBlock(block);
      } else if (function_[function_[block].code[0]].op != Op::Catch) {
        truncateWithTrap(block, 0, kUnreachable);
      }
    }
    if (!changed_) return false;
    editor_.invalidateCfg();
    editor_.orderBlocks();
    function_.applyReplacements();
    return true;
  }

 private:
  u32 getSet(Value value) const { return flow_.getFact(index_, value).set; }
  bool isComputed(Value value) const { return getSet(value) != AtomSets::kEmpty; }

  /// Replaces `block` from `index` on by a trap. `cause`, if set, is the preceding instruction, which never completes.
  void truncateWithTrap(BlockId block, u32 index, const Rewrite& rewrite, Value cause = {}) {
    const Value first = function_[block].code[index];
    if (function_[first].op == Op::Unreachable || !editor_.isEnabled(rewrite)) return;
    editor_.record(rewrite, cause ? cause : first, cause ? "the same, and then (unreachable)" : "(unreachable)");
    changed_ = true;
    function_[block].code.truncate(index);
    function_[block].edges.clear();
    function_.appendInst(block, {.op = Op::Unreachable, .origin = function_[first].origin});
  }

  void foldBlock(BlockId block) {
    for (Value& param : function_[block].params) foldValue(param);
    for (u32 index = 0; index < function_[block].code.size(); ++index) {
      const Value value = function_[block].code[index];
      const Op op = function_[value].op;
      // The code after the definition of a never-computed operand is already removed, unless that rewrite is disabled.
      if (!std::ranges::all_of(function_[value].operands, [&](Value operand) { return isComputed(operand); })) return;
      if (!isDirectCall(op) && wasm::getCalleeSignature(editor_.module, function_[value]) != nullptr) foldCallee(value);
      if (!isComputed(value))
        return truncateWithTrap(block, index + 1, op == Op::RefCast || isStructGet(op) ? kNeverAllocated : kUnreachable,
                                value);
      foldValue(function_[block].code[index]);
    }
  }

  void foldCallee(Value value) {
    Inst& call = function_[value];
    u32 targets = flow_.findTargets(call, getSet(call.operands.back()));
    if (editor_.policy.trapsNeverHappen)
      targets = flow_.sets.filterSet(targets, ValType::makeRef(wasm::AbstractHeap::Func, false));
    const Atom target = flow_.sets.getSingleAtom(targets);
    if (target.kind != Atom::Function || !editor_.isEnabled(kSingleTarget)) return;
    editor_.applyEdit(kSingleTarget, value, [&] { makeCallDirect(call, static_cast<u32>(target.bits)); });
    changed_ = true;
  }

  Value getConstant(FlowAnalysis::Fact fact, ValType type) {
    const wasm::Module& module = editor_.module;
    const Atom atom = flow_.sets.getSingleAtom(fact.set);
    if (atom.kind >= Atom::I32) return function_.getNumber(type, atom.bits);
    if (atom.kind == Atom::Null)
      return function_.getZero(ValType::makeRef(module.types.getBottomType(type.getHeap()), true));
    wasm::Instruction inst{.op = Op::GlobalGet, .index = fact.global};
    if (atom.kind == Atom::Function) inst = {.op = Op::RefFunc, .index = static_cast<u32>(atom.bits)};
    if (inst.index == kNone) return {};
    const ValType actualType = wasm::getResultType(module, inst, {});
    return module.types.isSubtype(actualType, type) ? function_.getConstant(inst, actualType) : Value();
  }

  /// Replaces the uses of the instruction or parameter in `slot` by its constant value, if any, and gives it a new id.
  void foldValue(Value& slot) {
    const Value value = slot;
    const Op op = function_[value].op;
    const ValType type = function_[value].result;
    if (type.isVoid() || op == Op::Assume || uses_[value] == 0) return;
    const Rewrite& rewrite = isStructGet(op) ? kConstantField : op == Op::RefTest ? kNeverAllocated : kConstantValue;
    const Value constant = editor_.isEnabled(rewrite) ? getConstant(flow_.getFact(index_, value), type) : Value();
    if (!constant) return;
    editor_.record(rewrite, value, constant);
    slot = function_.insts.add(Inst(function_[value]));
    if (isStructGet(op)) reduceToNullCheck(function_, slot);
    function_.setReplacement(value, constant);
    changed_ = true;
  }

  FlowAnalysis& flow_;
  u32 index_;
  IdVector<Value, u32> uses_ = function_.countUses();
};

}  // namespace

void foldKnownObjects(ClosedWorld& world, FlowAnalysis& flow) {
  Program& program = world.program;
  for (u32 function = 0; function < program.size(); ++function) {
    if (!program.hasBody(function)) continue;
    FunctionEditor editor(program.getContext(), program[function].body);
    if (!KnownValueFolder(flow, editor, function).foldFunction()) continue;
    world.isChanged = program[function].isDirty = true;
    program.callEffects[function] |= Effect::Traps;
  }
}

}  // namespace whittle::passes
