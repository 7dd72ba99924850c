#include "analysis/known_values.h"

#include "ir/operators.h"

namespace whittle::analysis {

using namespace ir;
using enum wasm::Op;

constexpr u32 kMaxAssumeDepth = 4;

ValueRange KnownValues::getRange(Value value) const {
  if (value.index < slots_.size() && slots_[value].range.mask != 0) {
    assert(slots_[value].range.mask == ValueRange::getTypeMask(function_[value].result));
    return slots_[value].range;
  }
  const Inst& inst = function_[value];
  const u64 mask = ValueRange::getTypeMask(inst.result);
  if (inst.isInteger()) return ValueRange::fromConstant(mask, inst.getBits());
  if (inst.result.isRef() && (!inst.result.isNullable() || inst.op == RefNull || inst.result.getHeap().isBottom()))
    return ValueRange::fromConstant(mask, inst.result.isNullable() ? 0 : 1);
  return ValueRange::makeFullRange(mask);
}

ValueRange KnownValues::computeRange(Value value) const {
  const Inst& inst = function_[value];
  const u64 mask = ValueRange::getTypeMask(inst.result);
  if (isScalar(inst.op)) {
    if (!inst.result.isInteger()) return ValueRange::makeFullRange(mask);
    if (function_[inst.operands[0]].result.isInteger())
      return inferRange(inst.op, getRange(inst.operands[0]), getRange(inst.operands.back()));
    return isBetween(inst.op, F32Eq, F64Ge) ? makeExtendedRange(mask, 1, false) : ValueRange::makeFullRange(mask);
  }
  if (isBetween(inst.op, I32Load8S, I64Load32U))
    return makeExtendedRange(mask, 8 * getAccessBytes(inst), isSignedLoad(inst.op));
  switch (inst.op) {
    case Select:
    case SelectTyped: return getRange(inst.operands[0]).joinRanges(getRange(inst.operands[1]));
    case Assume:
    case AnyConvertExtern:
    case ExternConvertAny: return getRange(inst.operands[0]);
    case RefCast: return getRange(value).intersectRanges(getRange(inst.operands[0]));
    case RefIsNull: return inferRange(I32Eqz, getRange(inst.operands[0]), {});
    case RefEq:
    case RefTest: return makeExtendedRange(mask, 1, false);
    case I31GetS:
    case I31GetU: return makeExtendedRange(mask, 31, inst.op == I31GetS);
    case StructGetS:
    case StructGetU:
    case ArrayGetS:
    case ArrayGetU:
      return makeExtendedRange(mask, module_.types[inst.index].fields[inst.second].type == ValType::I8 ? 8 : 16,
                               inst.op == StructGetS || inst.op == ArrayGetS);
    default: return getRange(value);
  }
}

void KnownValues::setRange(Value value, const ValueRange& range) {
  if (value.index >= slots_.size()) slots_.growTo(function_.getValueCount());
  slots_[value].range = range;
}

KnownValues::Slot& KnownValues::modifySlot(Value value) {
  if (value.index >= slots_.size()) slots_.growTo(function_.getValueCount());
  undo_.emplace_back(value, slots_[value]);
  return slots_[value];
}

void KnownValues::restoreCheckpoint(u32 checkpoint) {
  for (; undo_.size() > checkpoint; undo_.pop_back()) slots_[undo_.back().first] = undo_.back().second;
}

void KnownValues::assumeValidAddress(Value address, u32 bytes) {
  if (bytes > getAccessibleBytes(address)) modifySlot(address).accessibleBytes = bytes;
}

void KnownValues::assumeLeafRange(Value value, const ValueRange& range) { assumeRange(value, range, kMaxAssumeDepth); }

void KnownValues::assumeCondition(Value condition, bool isTrue, u32 depth) {
  const u64 mask = ValueRange::getTypeMask(function_[condition].result);
  assumeRange(condition, isTrue ? ValueRange::makeNonzeroRange(mask) : ValueRange::fromConstant(mask, 0), depth);
}

void KnownValues::assumeRange(Value value, const ValueRange& range, u32 depth) {
  const ValueRange before = getRange(value);
  if (before.isConstant()) return;
  const ValueRange after = before.intersectRanges(range);
  if (after == before) return;
  modifySlot(value).range = after;
  if (depth < kMaxAssumeDepth) propagateToOperands(function_[value], after, depth + 1);
}

void KnownValues::propagateToOperands(const Inst& inst, const ValueRange& range, u32 depth) {
  if (inst.operands.empty()) return;
  const Value left = inst.operands[0];
  const Value right = inst.operands.back();
  if (isComparison(inst.op)) {
    if (!range.isConstant()) return;
    const Op predicate = range.isZero() ? getNegatedOp(inst.op).value_or(inst.op) : inst.op;
    assumeRange(left, constrainRange(predicate, getRange(left), getRange(right)), depth);
    assumeRange(right, constrainRange(getSwappedOp(predicate).value_or(predicate), getRange(right), getRange(left)),
                depth);
    return;
  }
  switch (to32BitOp(inst.op)) {
    case I32Eqz:
    case RefIsNull:
      if (range.isConstant()) assumeCondition(left, range.isZero(), depth);
      return;
    case RefTest:
      // Null passes the test exactly if the tested type is nullable.
      if (range.isConstant() && range.isZero() == inst.getType().isNullable()) assumeCondition(left, true, depth);
      return;
    case I32And:
      assumeRange(left, ValueRange::fromBits(range.mask, range.zeros & getRange(right).ones, range.ones), depth);
      assumeRange(right, ValueRange::fromBits(range.mask, range.zeros & getRange(left).ones, range.ones), depth);
      if (range.isNonzero()) assumeCondition(left, true, depth);
      return;
    case I32Or:
      assumeRange(left, ValueRange::fromBits(range.mask, range.zeros, 0), depth);
      assumeRange(right, ValueRange::fromBits(range.mask, range.zeros, 0), depth);
      return;
    case I32Add:
      if (function_[right].isInteger())
        assumeRange(left, inferRange(inst.op == I32Add ? I32Sub : I64Sub, range, getRange(right)), depth);
      return;
    case I64ExtendI32S:
    case I64ExtendI32U: return assumeRange(left, inferRange(I32WrapI64, range, {}), depth);
    case Assume: return assumeRange(left, range, depth);
    default: return;
  }
}

}  // namespace whittle::analysis
