// Fact-based constant folding beyond ranges: value sets, float classes, heap types, call targets and relations.
//
//   (i32.eq X (i32.const 3)), where a fact asserts that X is 1 or 7  =>  (i32.const 0)
//
// Facts are trusted. One traversal in block order propagates them through block parameters, selects, casts and
// arithmetic on small sets. A relation is applied only to instructions that it dominates.
#include <algorithm>
#include <ranges>

#include "analysis/evaluate.h"
#include "ir/lift.h"
#include "ir/operators.h"
#include "passes/facts/compare.h"
#include "passes/facts/passes.h"
#include "support/function_ref.h"

namespace whittle::passes {
namespace {

using namespace ir;
using analysis::ValueRange;
using enum wasm::Op;

const Rewrite kConstant{kFacts, "fact-constant", "A value that facts restrict to one constant is replaced by it."};
const Rewrite kComparison{kFacts, "fact-comparison", "Facts determine the result of a comparison."};
const Rewrite kNullTest{kFacts, "fact-null-test", "Facts determine whether a reference is null."};
const Rewrite kTypeTest{kFacts, "fact-type-test", "Facts determine whether a reference is of a type."};
const Rewrite kSafeGuard{kFacts, "fact-safe-guard", "Facts show that a cast or null check passes."};
const Rewrite kDirectCall{kFacts, "fact-direct-call", "An indirect call whose target facts determine becomes direct."};
const Rewrite kRedundantAbs{kFacts, "fact-needless-abs", "Facts show that the operand of `abs` is not negative."};

/// Maximum number of dominating relations tested per comparison, most recent first.
constexpr u32 kMaxRelations = 32;
constexpr u32 kPositiveClasses = 0b01010101;

class FactFolder {
 public:
  explicit FactFolder(FunctionContext& context) : context_(context) {}

  void foldFunction() {
    for (const BlockId block : function_.blocks.getIds()) {
      block_ = block;
      while (!relations_.empty() && !cfg_.dominates(relations_.back().first, block)) relations_.pop_back();
      if (block != kEntry && !cfg_.isLoopHeader(block))
        for (u32 i = 0; i < function_[block].params.size(); ++i) joinArguments(i);
      for (const Value value : function_[block].code) visitInstruction(value);
    }
    function_.applyReplacements();
  }

 private:
  bool isDerived(Value value) const { return value.index < derivedIndices_.size() && derivedIndices_[value] != 0; }

  void setAssumption(Value value, Assumption assumption) {
    if (assumption.sources.empty()) return;
    derived_.push_back(std::move(assumption));
    derivedIndices_[value] = count(derived_);
  }

  Assumption getAssumption(Value value) const {
    if (isDerived(value)) return derived_[derivedIndices_[value] - 1];
    const Inst& inst = function_[value];
    if (inst.isNumber()) return Assumption::fromSet(inst.result, {inst.getBits()});
    Assumption result(inst.result);
    if (!inst.result.isRef()) return result;
    if (!inst.result.isNullable() || inst.op == RefNull)
      result.add(ValueRange::fromConstant(1, inst.op == RefNull ? 0 : 1));
    if (inst.op == RefFunc) result.targets = {inst.index};
    return result;
  }

  Value stripAssumes(Value value) const {
    value = function_.resolveValue(value);
    while (function_[value].op == Assume) value = function_.resolveValue(function_[value].operands[0]);
    return value;
  }

  void joinArguments(u32 index) {
    const auto getArgument = [&](Incoming in) { return function_.resolveValue(getEdge(function_, in).args[index]); };
    const auto incoming = cfg_.getInEdges(block_);
    if (std::ranges::none_of(incoming, [&](Incoming in) { return isDerived(getArgument(in)); })) return;
    Assumption combined = getAssumption(getArgument(incoming[0]));
    for (const Incoming in : incoming.subspan(1)) combined = combined.computeJoin(getAssumption(getArgument(in)));
    setAssumption(function_[block_].params[index], std::move(combined));
  }

  void replaceValue(const Rewrite& rewrite, Value value, Value replacement, const Assumption& reason) {
    if (reason.sources.empty() || !context_.isEnabled(rewrite)) return;
    context_.record(rewrite, value, replacement);
    function_.setReplacement(value, replacement);
    base_.attributeRewrite(context_.remarks, rewrite, reason);
  }

  void replaceWithBoolean(const Rewrite& rewrite, Value value, std::optional<bool> result, const Assumption& reason) {
    if (result) replaceValue(rewrite, value, function_.getNumber(ValType::I32, *result ? 1 : 0), reason);
  }

  void editInstruction(const Rewrite& rewrite, Value value, const Assumption& reason, FunctionRef<void(Inst&)> change) {
    if (reason.sources.empty() || !context_.isEnabled(rewrite)) return;
    context_.applyEdit(rewrite, value, [&] { change(function_[value]); });
    base_.attributeRewrite(context_.remarks, rewrite, reason);
  }

  void visitInstruction(Value value) {
    for (Value& operand : function_[value].operands) operand = function_.resolveValue(operand);
    const Inst inst = function_[value];
    switch (inst.op) {
      case Assume: return visitAssume(value, inst);
      case AssumeRelation: return relations_.push_back({block_, value});
      case RefTest:
      case RefCast:
      case RefAsNonNull: return visitCast(value, inst);
      case RefEq: return foldComparison(value, I32Eq, inst.operands);
      default: break;
    }
    if (isReferenceCall(inst.op) || isTableCall(inst.op)) return visitCall(value, inst);
    if (isComparison(inst.op)) foldComparison(value, inst.op, inst.operands);
    if (function_[value].replacement ||
        std::ranges::none_of(inst.operands, [&](Value operand) { return isDerived(operand); }))
      return;
    if (isSelect(inst.op))
      setAssumption(value, getAssumption(inst.operands[0]).computeJoin(getAssumption(inst.operands[1])));
    if (isScalar(inst.op)) visitScalar(value, inst);
    if (inst.op == RefIsNull) {
      const Assumption operand = getAssumption(inst.operands[0]);
      if (operand.getRange().isConstant()) replaceWithBoolean(kNullTest, value, operand.getRange().isZero(), operand);
    }
  }

  void visitAssume(Value value, const Inst& assume) {
    const Assumption& fact = base_[assume.index];
    Assumption combined = getAssumption(assume.operands[0]);
    if (!fact.type.isVoid() && !combined.add(fact)) combined = getAssumption(assume.operands[0]);
    setAssumption(value, combined);
    const Inst& source = function_[stripAssumes(value)];
    if (source.isFloating() && source.op != GlobalGet) return;
    if (combined.targets && !assume.result.isRef()) return;

    if (combined.numbers && combined.numbers->size() == 1) {
      replaceValue(kConstant, value, function_.getNumber(assume.result, combined.numbers->front()), combined);
    } else if (assume.result.isInteger() && combined.getRange().isConstant()) {
      replaceValue(kConstant, value, function_.getNumber(assume.result, combined.getRange().low), combined);
    } else if (assume.result.isNullable() && combined.getRange().isZero()) {
      replaceValue(kConstant, value, function_.getZero(assume.result), combined);
    } else if (combined.global != kNone && !combined.targets && !combined.heaps && !source.isFloating()) {
      if (types_.isSubtype(context_.module.globals[combined.global].type, assume.result))
        replaceValue(kConstant, value, getGlobalValue(context_.module, function_, combined.global), combined);
    }
  }

  void visitScalar(Value value, const Inst& inst) {
    Assumption left = getAssumption(inst.operands[0]);
    const Assumption right = getAssumption(inst.operands.back());
    left.addSources(right);
    const Op op = to32BitOp(inst.op);
    if (isComparison(op) || op == I32Eqz) {
      replaceWithBoolean(kComparison, value, compareIntegers(inst.op, left, right), left);
    } else if (isBetween(op, F32Eq, F32Ge)) {
      Orders possible = computeFloatOrders(left, right);
      if (stripAssumes(inst.operands[0]) == stripAssumes(inst.operands[1]))
        possible = possible.without({Order::Less, Order::Greater});
      replaceWithBoolean(kComparison, value, evaluateComparison(op, possible), left);
    } else if (op == F32Abs && (left.classes & ~kPositiveClasses) == 0) {
      replaceValue(kRedundantAbs, value, inst.operands[0], left);
    } else if (left.numbers && right.numbers) {
      foldValueSets(value, inst, left, *right.numbers);
    }
  }

  void foldValueSets(Value value, const Inst& inst, const Assumption& left, std::span<const u64> rights) {
    if (inst.operands.size() == 1) rights = rights.first(1);
    if (left.numbers->size() * rights.size() > Assumption::kMaxSetSize) return;
    std::vector<u64> results;
    for (const u64 a : *left.numbers) {
      for (const u64 b : rights) {
        const std::optional<u64> result = analysis::evaluateScalar(inst.op, a, b);
        if (!result) return;
        results.push_back(*result);
      }
    }
    Assumption set = Assumption::fromSet(inst.result, std::move(results));
    set.sources = left.sources;
    if (set.numbers->size() == 1)
      replaceValue(kConstant, value, function_.getNumber(inst.result, set.numbers->front()), set);
    setAssumption(value, std::move(set));
  }

  void foldComparison(Value value, Op comparison, const Values& operands) {
    if (relations_.empty()) return;
    const std::pair compared(stripAssumes(operands[0]), stripAssumes(operands[1]));
    Orders possible{Order::Less, Order::Equal, Order::Greater};
    Assumption reason;
    for (const Value marker : relations_ | std::views::reverse | std::views::take(kMaxRelations) | std::views::values) {
      const Inst& relation = function_[marker];
      const std::pair related(stripAssumes(relation.operands[0]), stripAssumes(relation.operands[1]));
      if (related != compared && related != std::pair(compared.second, compared.first)) continue;
      auto predicate = static_cast<Op>(relation.second);
      if (related != compared) predicate = getSwappedOp(predicate).value_or(predicate);
      Orders orders = getSatisfyingOrders(predicate);
      // If the signedness differs, the relation determines only whether the operands can be equal.
      if (predicate != I32Eq && isSignedComparison(predicate) != isSignedComparison(comparison))
        orders |= Orders{Order::Less, Order::Greater};
      possible = possible & orders;
      reason.addSources(base_[relation.index]);
    }
    replaceWithBoolean(kComparison, value, evaluateComparison(comparison, possible), reason);
  }

  /// Returns whether `object` is a subtype of `target`, or `nullopt` if unknown.
  std::optional<bool> evaluateTypeTest(const Assumption& object, wasm::HeapType target) const {
    if (!object.heaps) return std::nullopt;
    bool mayPass = false;
    bool mayFail = false;
    for (const auto& [heap, isExact] : *object.heaps) {
      const bool passes = types_.isSubtype(heap, target);
      mayPass = mayPass || passes || (!isExact && !target.isBottom() && types_.isSubtype(target, heap));
      mayFail = mayFail || !passes;
    }
    return mayPass != mayFail ? std::optional(mayPass) : std::nullopt;
  }

  void visitCast(Value value, const Inst& inst) {
    Assumption operand = getAssumption(inst.operands[0]);
    const wasm::HeapType from = function_[inst.operands[0]].result.getHeap();
    if (!operand.heaps && from.isIndex()) operand.add(base_[base_.find(Subject::Population, from.getIndex())]);
    const ValType to = inst.op == RefAsNonNull ? ValType::makeRef(from, false) : inst.getType();
    const std::optional<bool> objectPasses =
        types_.isSubtype(from, to.getHeap()) ? true : evaluateTypeTest(operand, to.getHeap());
    const bool isResultKnown = objectPasses && (operand.getRange().isNonzero() || *objectPasses == to.isNullable());

    if (inst.op != RefTest) {
      if (isResultKnown && *objectPasses && !inst.flags.has(InstFlag::CannotTrap))
        editInstruction(kSafeGuard, value, operand, [](Inst& guard) { guard.flags |= InstFlag::CannotTrap; });
      if (!to.isNullable()) operand.add(ValueRange::makeNonzeroRange(1));
      setAssumption(value, std::move(operand));
    } else if (isResultKnown) {
      replaceWithBoolean(kTypeTest, value, objectPasses, operand);
    } else if (objectPasses == false) {
      editInstruction(kTypeTest, value, operand, [](Inst& test) {
        test.op = RefIsNull;
        test.setType({});
      });
    } else if (objectPasses == true && !types_.isSubtype(from, to.getHeap())) {
      // `simplify` turns a test for the operand's static heap type into a null test.
      editInstruction(kTypeTest, value, operand, [&](Inst& test) { test.setType(ValType::makeRef(from, false)); });
    }
  }

  void visitCall(Value value, const Inst& call) {
    Assumption callee = getAssumption(call.operands.back());
    if (isReferenceCall(call.op)) {
      if (!callee.getRange().isNonzero()) return;
    } else if (const ValueRange& range = callee.getRange();
               !callee.targets && range.isConstant() && range.low < kNone) {
      const Assumption& slot = base_[base_.find(Subject::TableSlot, call.second, static_cast<u32>(range.low))];
      if (!slot.type.isRef() || !slot.getRange().isNonzero()) return;
      callee.targets = slot.targets;
      callee.addSources(slot);
    }
    if (callee.targets && callee.targets->empty()) base_.rejectAssumption(callee, facts::Reason::Contradiction);
    if (!callee.targets || callee.targets->size() != 1) return;
    const u32 target = callee.targets->front();
    // A non-escaping function may already have been removed or had its type changed.
    if (!context_.compilation.getProgram()[target].isEscaping) return;
    if (!types_.isSubtypeByIndex(context_.module.functions[target].type, call.index)) return;
    editInstruction(kDirectCall, value, callee, [&](Inst& inst) { makeCallDirect(inst, target); });
  }

  FunctionContext& context_;
  Function& function_ = context_.function;
  const wasm::TypeSpace& types_ = context_.module.types;
  const Cfg& cfg_ = context_.getCfg();
  FactBase& base_ = context_.compilation.annotations.facts;
  std::vector<Assumption> derived_;
  IdVector<Value, u32> derivedIndices_{function_.getValueCount()};  ///< 1-based index into `derived_`, or 0.
  std::vector<std::pair<BlockId, Value>> relations_;
  BlockId block_;
};

}  // namespace

const FunctionPass kFoldWithFacts{makePhasePass(kFacts, "facts.fold"), [](FunctionContext& context) -> Changes {
                                    FactFolder(context).foldFunction();
                                    return Changed::Code;
                                  }};

}  // namespace whittle::passes
