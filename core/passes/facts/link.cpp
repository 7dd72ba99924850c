// Converts instruction facts to instruction flags and assumptions, and resolves the operands of relations.
#include <map>

#include "ir/lift.h"
#include "ir/operators.h"
#include "passes/facts/passes.h"

namespace whittle::passes {
namespace {

using namespace ir;
using analysis::ValueRange;
using enum wasm::Op;

const Rewrite kExactDivision{kFacts, "fact-exact-division",
                             "A signed division by a power of two that leaves no remainder becomes a shift."};

/// Returns the range of x for which `x op constant` does not wrap.
ValueRange computeNoWrapRange(Op op, u64 mask, u64 constant, bool isSigned) {
  const u64 sign = mask ^ mask >> 1;
  if (op == I32Shl) constant = u64{1} << (constant % static_cast<u64>(std::popcount(mask)));
  if (op == I32Mul || op == I32Shl) {
    if (constant == 0 || (isSigned && constant >= sign)) return ValueRange::makeFullRange(mask);
    return isSigned ? ValueRange::fromBounds(mask, -(sign / constant), (sign - 1) / constant)
                    : ValueRange::fromBounds(mask, 0, mask / constant);
  }
  const bool isNegative = isSigned && constant >= sign;
  const u64 step = isNegative ? -constant & mask : constant;
  const u64 minValue = isSigned ? sign : 0;
  return (op == I32Add) != isNegative ? ValueRange::fromBounds(mask, minValue, minValue + mask - step)
                                      : ValueRange::fromBounds(mask, minValue + step, minValue + mask);
}

class FactLinker {
 public:
  explicit FactLinker(FunctionContext& context) : context_(context) {}

  void linkFunction() {
    for (const BlockId block : function_.blocks.getIds()) {
      block_ = block;
      for (const Value value : std::exchange(function_[block].code, {})) linkInstruction(value);
    }
  }

 private:
  void appendToBlock(Value value) { function_[block_].code.push_back(value); }

  void linkInstruction(Value value) {
    Inst& inst = function_[value];
    if (inst.op == AssumeRelation) return linkRelation(value);
    if (inst.op == Assume) checkType(value);
    if (base_.find(Subject::InBounds, inst.origin) != 0 && canTrapOnlyOnBounds(inst))
      inst.flags |= InstFlag::CannotTrap;
    if (!isBetween(to32BitOp(inst.op), I32Add, I32Rotr)) return appendToBlock(value);

    if (const u32 fact = base_.find(Subject::ExactDivision, inst.origin)) lowerExactDivision(value, fact);
    const u32 origin = inst.origin;
    const std::array facts{base_.find(Subject::NoUnsignedWrap, origin), base_.find(Subject::NoSignedWrap, origin)};
    for (const u32 isSigned : {0U, 1U})
      if (facts[isSigned] != 0) constrainOperand(value, facts[isSigned], isSigned != 0);
    appendToBlock(value);
    for (const u32 isSigned : {0U, 1U})
      if (facts[isSigned] != 0) emitResultRelations(value, facts[isSigned], isSigned != 0);
  }

  /// Type-checks `assume`. This is deferred until lifting because some result types depend on operand types.
  void checkType(Value assume) {
    Inst& inst = function_[assume];
    const Assumption& assumption = base_[inst.index];
    const wasm::TypeSpace& types = context_.module.types;
    if (assumption.type.isVoid()) {
      operandValues_[inst.index] = assume;
      return;
    }
    const bool hasHeapInfo = assumption.heaps || assumption.targets || assumption.global != kNone;
    if (assumption.type.isRef() && inst.result.isRef()
            ? !hasHeapInfo || types.getTopType(assumption.type.getHeap()) == types.getTopType(inst.result.getHeap())
            : assumption.type == inst.result)
      return;
    base_.rejectAssumption(assumption, facts::Reason::WrongType);
    inst.index = 0;
  }

  bool canTrapOnlyOnBounds(const Inst& inst) const {
    const Effects effects = wasm::getOpcodeInfo(inst.op).effects;
    if (!effects.has(Effect::Traps) || effects.has({Effect::Throws, Effect::Synchronizes}) || inst.op == ArrayCopy)
      return false;
    if (!effects.has({Effect::ReadsHeap, Effect::WritesHeap})) return true;
    const Inst& object = function_[inst.operands[0]];
    return !object.result.isNullable() || (object.op == Assume && base_[object.index].getRange().isNonzero());
  }

  /// Returns operand `operandIndex` of relation `relationIndex`, or none unless its definition dominates `block_`.
  Value findOperandValue(u32 relationIndex, u32 operandIndex) {
    const Relation::Operand& operand = base_.relations[relationIndex].operands[operandIndex];
    if (operand.value.op == LocalGet) return function_[kEntry].params[operand.value.index];
    if (operand.value.op == GlobalGet) return getGlobalValue(context_.module, function_, operand.value.index);
    if (operand.value.op != Nop) return function_.getConstant(operand.value, operand.type);
    const auto found =
        operandValues_.find(base_.find(Subject::RelationOperand, operand.origin, 2 * relationIndex + operandIndex));
    return found != operandValues_.end() && cfg_.dominates(definingBlocks_[found->second], block_) ? found->second
                                                                                                   : Value();
  }

  void linkRelation(Value marker) {
    const u32 relationIndex = function_[marker].third;
    const Value left = findOperandValue(relationIndex, 0);
    const Value right = findOperandValue(relationIndex, 1);
    if (!left || !right) return;
    const facts::Relation::Kind kind = base_.relations[relationIndex].kind;
    const ValType type = function_[left].result;
    const ValType other = function_[right].result;
    if (kind >= facts::Relation::Kind::SameRef ? !type.isRef() || !other.isRef() : !type.isInteger() || type != other)
      return base_.rejectAssumption(base_[function_[marker].index], facts::Reason::WrongType);
    constexpr std::array kOps{I32Eq, I32Ne, I32LtS, I32LeS, I32LtU, I32LeU, I32Eq, I32Ne};
    emitRelation(function_[marker].index, left, kOps[static_cast<u8>(kind)], right);
  }

  void emitRelation(u32 assumption, Value left, Op comparison, Value right) {
    function_.appendInst(block_, {.op = AssumeRelation, .index = assumption, .second = static_cast<u32>(comparison)},
                         {}, {left, right});
  }

  void lowerExactDivision(Value value, u32 fact) {
    const Inst& divisor = function_[function_[value].operands[1]];
    const u64 bits = divisor.getBits();
    const ValType type = function_[value].result;
    if (to32BitOp(function_[value].op) != I32DivS || !divisor.isInteger() || !std::has_single_bit(bits) ||
        bits > ValueRange::getTypeMask(type) >> 1 || !context_.isEnabled(kExactDivision))
      return;
    const Value count = function_.getNumber(type, static_cast<u64>(std::countr_zero(bits)));
    context_.applyEdit(kExactDivision, value, [&] {
      function_[value].op = type == ValType::I32 ? I32ShrS : I64ShrS;
      function_[value].operands[1] = count;
    });
    base_.attributeRewrite(context_.remarks, kExactDivision, base_[fact]);
  }

  /// Converts the no-wrap `fact` to an operand range, which remains valid however `value` is later rewritten.
  void constrainOperand(Value value, u32 fact, bool isSigned) {
    if (function_[function_[value].operands[0]].isInteger() && getSwappedOp(function_[value].op))
      swapOperands(function_[value]);
    const Inst inst = function_[value];
    const Inst& constant = function_[inst.operands[1]];
    if (!constant.isInteger()) return;
    // No data race: `fact` belongs to this instruction alone, so no other thread reads it yet.
    Assumption constraint(inst.result);
    constraint.add(
        computeNoWrapRange(to32BitOp(inst.op), ValueRange::getTypeMask(inst.result), constant.getBits(), isSigned));
    constraint.sources = base_[fact].sources;
    base_[fact] = std::move(constraint);
    const Value assume = function_.appendInst(block_, {.op = Assume, .index = fact, .origin = inst.origin}, inst.result,
                                              {inst.operands[0]});
    function_[value].operands[0] = assume;
  }

  void emitResultRelations(Value value, u32 fact, bool isSigned) {
    const Inst inst = function_[value];
    const Op op = to32BitOp(inst.op);
    if (op != I32Add && op != I32Sub) return;
    const Inst& step = function_[inst.operands[1]];
    const bool isStrict = step.isInteger() && step.getBits() != 0;
    if (isSigned && !isStrict) return;
    const bool isIncreasing =
        (op == I32Add) != (isSigned && step.getBits() > ValueRange::getTypeMask(inst.result) >> 1);
    const Op lessOp = isSigned ? I32LtS : isStrict ? I32LtU : I32LeU;
    emitRelation(fact, isIncreasing ? inst.operands[0] : value, lessOp, isIncreasing ? value : inst.operands[0]);
    if (!isSigned) emitRelation(fact, inst.operands[1], I32LeU, op == I32Add ? value : inst.operands[0]);
  }

  FunctionContext& context_;
  FactBase& base_ = context_.compilation.annotations.facts;
  Function& function_ = context_.function;
  const Cfg& cfg_ = context_.getCfg();
  IdVector<Value, BlockId> definingBlocks_ = function_.findDefiningBlocks();
  std::map<u32, Value> operandValues_;  ///< Indexed by assumption id.
  BlockId block_;
};

}  // namespace

const FunctionPass kLinkFacts{makePhasePass(kFacts, "facts.link"), [](FunctionContext& context) -> Changes {
                                FactLinker(context).linkFunction();
                                return Changed::Code;
                              }};

}  // namespace whittle::passes
