#include "analysis/lanes.h"

#include <algorithm>

#include "analysis/evaluate.h"
#include "analysis/lane_forms.h"

namespace whittle::analysis {
namespace {

using ir::Value;
using wasm::Op;
using wasm::ValType;
using enum wasm::Op;

bool isFloat(Shape shape) { return shape >= Shape::F32; }
u32 getLaneBits(Shape shape) { return 8 * getLaneBytes(shape); }
Op selectOp(Shape shape, Op narrow, Op wide) { return getLaneBytes(shape) == 8 ? wide : narrow; }

}  // namespace

ValType getLaneType(Shape shape) {
  constexpr std::array kTypes{ValType::I32, ValType::I32, ValType::I32, ValType::I64, ValType::F32, ValType::F64};
  return kTypes[std::to_underlying(shape)];
}

u32 computeShuffleGranularity(const wasm::V128& shuffle) {
  u32 granularity = 8;
  for (u32 byte = 0; byte < shuffle.size(); ++byte)
    while (shuffle[byte] % granularity != byte % granularity ||
           (byte % granularity != 0 && shuffle[byte] != shuffle[byte - 1] + 1))
      granularity /= 2;
  return granularity;
}

Value LaneExpander::emitOp(Op op, std::initializer_list<Value> list) {
  const ir::Values operands(list);
  if (std::ranges::contains(operands, Value())) return {};
  const ir::Inst& last = function_[operands.back()];
  if (op == Select && last.isNumber()) return operands[last.getBits() != 0 ? 0 : 1];
  if (op != Select && function_[operands[0]].isNumber() && last.isNumber())
    if (const std::optional<u64> bits = evaluateScalar(op, function_[operands[0]].getBits(), last.getBits()))
      return function_.getNumber(getOpcodeInfo(op).result, *bits);
  return emit_(op, operands);
}

Lanes LaneExpander::splitConstant(const wasm::V128& constant, Shape shape) {
  Lanes lanes{shape};
  for (u32 lane = 0; lane < getLaneCount(shape); ++lane) {
    u64 bits = 0;
    for (u32 byte = getLaneBytes(shape); byte-- > 0;) bits = bits << 8 | constant[lane * getLaneBytes(shape) + byte];
    lanes.values[lane] = function_.getNumber(getLaneType(shape), bits);
  }
  return lanes;
}

Value LaneExpander::extendLane(Value lane, Shape from, Shape to, bool isSigned) {
  if (from < Shape::I32) {
    const Value unusedBits = getI32(32 - getLaneBits(from));
    lane = isSigned ? emitOp(I32ShrS, {emitOp(I32Shl, {lane, unusedBits}), unusedBits})
                    : emitOp(I32And, {lane, getI32(static_cast<i64>(makeLowMask(getLaneBits(from))))});
  }
  return to == Shape::I64 && from < to ? emitOp(isSigned ? I64ExtendI32S : I64ExtendI32U, {lane}) : lane;
}

Lanes LaneExpander::reshapeVector(const Lanes& vector, Shape shape) {
  const Shape from = vector.shape;
  if (from == shape) return vector;
  Lanes result{shape, {}, vector.isMask && getLaneBytes(shape) <= getLaneBytes(from)};
  const bool isSameWidth = getLaneBytes(from) == getLaneBytes(shape);
  if (!isSameWidth && (isFloat(from) || isFloat(shape)))
    return reshapeVector(reshapeVector(vector, getIntegerShape(getLaneBytes(isFloat(from) ? from : shape))), shape);

  for (u32 lane = 0; lane < getLaneCount(shape); ++lane) {
    Value& value = result.values[lane];
    if (isSameWidth) {
      const Op cast = isFloat(from) ? selectOp(from, I32ReinterpretF32, I64ReinterpretF64)
                                    : selectOp(from, F32ReinterpretI32, F64ReinterpretI64);
      value = emitOp(cast, {vector.values[lane]});
    } else if (shape < from) {
      const u32 parts = getLaneBytes(from) / getLaneBytes(shape);
      value = vector.values[lane / parts];
      if (const u32 shift = lane % parts * getLaneBits(shape))
        value = emitOp(selectOp(from, I32ShrU, I64ShrU), {value, getNumber(getLaneType(from), shift)});
      if (from == Shape::I64) value = emitOp(I32WrapI64, {value});
    } else {
      const u32 parts = getLaneBytes(shape) / getLaneBytes(from);
      const auto extendPart = [&](u32 i) { return extendLane(vector.values[lane * parts + i], from, shape, false); };
      value = extendPart(0);
      for (u32 i = 1; i < parts; ++i) {
        const Value shifted = emitOp(selectOp(shape, I32Shl, I64Shl),
                                     {extendPart(i), getNumber(getLaneType(shape), i * getLaneBits(from))});
        value = emitOp(selectOp(shape, I32Or, I64Or), {value, shifted});
      }
    }
  }
  return result;
}

Value LaneExpander::saturateLane(Value value, Shape shape, bool isSigned) {
  const auto maximum = static_cast<i64>(makeLowMask(getLaneBits(shape) - (isSigned ? 1 : 0)));
  const Value minimum = getI32(isSigned ? -maximum - 1 : 0);
  const Value clamped = emitOp(Select, {value, minimum, emitOp(I32GtS, {value, minimum})});
  return emitOp(Select, {clamped, getI32(maximum), emitOp(I32LtS, {clamped, getI32(maximum)})});
}

Value LaneExpander::computeLane(const LaneForm& form, std::span<const Lanes> operands, u32 lane) {
  const Shape shape = form.shapes.operands;
  const Op op = form.scalar;
  const Value left = operands[0].values[lane];
  const Value right = operands.back().values[lane];
  const auto extendValue = [&](Value value) { return extendLane(value, shape, shape, form.isSigned); };
  const auto getZero = [&] { return getNumber(getLaneType(form.shapes.result), 0); };
  switch (form.family) {
    case Family::Compare: {
      const Value condition = emitOp(op, {extendValue(left), extendValue(right)});
      return emitOp(selectOp(shape, I32Sub, I64Sub),
                    {getZero(), extendLane(condition, Shape::I32, form.shapes.result, false)});
    }
    case Family::Shift: {
      const Value count = emitOp(I32And, {operands[1].values[0], getI32(getLaneBits(shape) - 1)});
      return emitOp(op, {op == I32Shl ? left : extendValue(left), extendLane(count, Shape::I32, shape, false)});
    }
    case Family::Absolute: {
      if (isFloat(shape)) return emitOp(op, {left});
      const Value value = extendValue(left);
      return emitOp(
          Select, {emitOp(op, {getZero(), value}), value, emitOp(selectOp(shape, I32LtS, I64LtS), {value, getZero()})});
    }
    case Family::Negate: return isFloat(shape) ? emitOp(op, {left}) : emitOp(op, {getZero(), left});
    case Family::MinMax: {
      const std::array extended{extendValue(left), extendValue(right)};
      return emitOp(Select, {extended[0], extended[1], emitOp(op, {extended[0], extended[1]})});
    }
    case Family::PseudoMinMax: return emitOp(Select, {right, left, emitOp(op, {left, right})});
    case Family::Saturating:
      return saturateLane(emitOp(op, {extendValue(left), extendValue(right)}), shape, form.isSigned);
    case Family::Average:
      return emitOp(I32ShrU,
                    {emitOp(I32Add, {emitOp(I32Add, {extendValue(left), extendValue(right)}), getI32(1)}), getI32(1)});
    case Family::Q15Product: {
      const Value rounded = emitOp(I32Add, {emitOp(I32Mul, {extendValue(left), extendValue(right)}), getI32(1 << 14)});
      return saturateLane(emitOp(I32ShrS, {rounded, getI32(15)}), shape, true);
    }
    case Family::CountBits: return emitOp(I32Popcnt, {extendLane(left, shape, shape, false)});
    case Family::Splat: return operands[0].values[0];
    default: return operands.size() == 1 ? emitOp(op, {left}) : emitOp(op, {left, right});
  }
}

Value LaneExpander::convertLane(const LaneForm& form, std::span<const Lanes> operands, u32 lane) {
  const auto [from, to] = form.shapes;
  const auto extendOperand = [&](u32 operand, u32 index) {
    return extendLane(operands[operand].values[index], from, to, form.isSigned);
  };
  const auto emitProduct = [&](u32 index) {
    return emitOp(selectOp(to, I32Mul, I64Mul), {extendOperand(0, index), extendOperand(1, index)});
  };
  const u32 sourceLane = lane + (form.isHigh ? getLaneCount(to) : 0);
  switch (form.family) {
    case Family::Extend: return extendOperand(0, sourceLane);
    case Family::ExtendedProduct: return emitProduct(sourceLane);
    case Family::PairwiseSum: return emitOp(I32Add, {extendOperand(0, 2 * lane), extendOperand(0, 2 * lane + 1)});
    case Family::Dot: return emitOp(I32Add, {emitProduct(2 * lane), emitProduct(2 * lane + 1)});
    case Family::Narrow: {
      const Value source = operands[lane / getLaneCount(from)].values[lane % getLaneCount(from)];
      return saturateLane(extendLane(source, from, from, true), to, form.isSigned);
    }
    default:
      return lane < getLaneCount(from) ? emitOp(form.scalar, {operands[0].values[lane]})
                                       : getNumber(getLaneType(to), 0);
  }
}

Lanes LaneExpander::expandSwizzle(const Lanes& bytes, const Lanes& indices) {
  const Lanes halves = reshapeVector(bytes, Shape::I64);
  Lanes result{Shape::I8};
  for (u32 lane = 0; lane < 16; ++lane) {
    const Value index = extendLane(indices.values[lane], Shape::I8, Shape::I8, false);
    if (index && function_[index].isNumber()) {
      result.values[lane] = function_[index].getBits() < 16 ? bytes.values[function_[index].getBits()] : getI32(0);
      continue;
    }
    const Value half = emitOp(Select, {halves.values[1], halves.values[0], emitOp(I32And, {index, getI32(8)})});
    const Value shifted = emitOp(I64ShrU, {half, emitOp(I64ExtendI32U, {emitOp(I32Shl, {index, getI32(3)})})});
    result.values[lane] =
        emitOp(Select, {emitOp(I32WrapI64, {shifted}), getI32(0), emitOp(I32LtU, {index, getI32(16)})});
  }
  return result;
}

Value LaneExpander::reduceLanes(const LaneForm& form, const Lanes& vector) {
  const Shape shape = vector.shape;
  const bool isMask = form.family == Family::Bitmask;
  Value result;
  for (u32 lane = 0; lane < getLaneCount(shape); ++lane) {
    const Op test = isMask ? selectOp(shape, I32LtS, I64LtS) : selectOp(shape, I32Ne, I64Ne);
    const Value bit =
        emitOp(test, {extendLane(vector.values[lane], shape, shape, isMask), getNumber(getLaneType(shape), 0)});
    result = lane == 0 ? bit
             : isMask  ? emitOp(I32Or, {result, emitOp(I32Shl, {bit, getI32(lane)})})
                       : emitOp(I32And, {result, bit});
  }
  return result;
}

Lanes LaneExpander::expandBitwiseOp(Op op, std::span<const Lanes> operands) {
  const Shape shape = operands[0].shape;
  const auto emitAnd = [&](Value left, Value right) { return emitOp(selectOp(shape, I32And, I64And), {left, right}); };
  const auto emitOr = [&](Value left, Value right) { return emitOp(selectOp(shape, I32Or, I64Or), {left, right}); };
  const auto emitXor = [&](Value left, Value right) { return emitOp(selectOp(shape, I32Xor, I64Xor), {left, right}); };
  const auto emitNonzeroTest = [&](Value value) {
    return emitOp(selectOp(shape, I32Ne, I64Ne),
                  {extendLane(value, shape, shape, true), getNumber(getLaneType(shape), 0)});
  };
  const Value ones = getNumber(getLaneType(shape), -1);
  Lanes result{shape, {}, std::ranges::all_of(operands, &Lanes::isMask)};
  for (u32 lane = 0; lane < getLaneCount(shape); ++lane) {
    const Value left = operands[0].values[lane];
    const Value last = operands.back().values[lane];
    Value& value = result.values[lane];
    switch (op) {
      case V128Not: value = emitXor(left, ones); break;
      case V128And: value = emitAnd(left, last); break;
      case V128Andnot: value = emitAnd(left, emitXor(last, ones)); break;
      case V128Or: value = emitOr(left, last); break;
      case V128Xor: value = emitXor(left, last); break;
      case V128AnyTrue: value = lane == 0 ? left : emitOr(result.values[lane - 1], left); break;
      default: {
        const Value right = operands[1].values[lane];
        value = operands[2].isMask ? emitOp(Select, {left, right, emitNonzeroTest(last)})
                                   : emitXor(emitAnd(emitXor(left, right), last), right);
      }
    }
  }
  if (op == V128AnyTrue) result.values[0] = emitNonzeroTest(result.values[getLaneCount(shape) - 1]);
  return result;
}

Lanes LaneExpander::expandInstruction(const wasm::Instruction& instruction, std::span<const Lanes> operands) {
  if (instruction.op == I8x16Shuffle) {
    const Shape shape = operands[0].shape;
    Lanes result{shape, {}, operands[0].isMask && operands[1].isMask};
    for (u32 lane = 0; lane < getLaneCount(shape); ++lane) {
      const u32 source = function_.vectors[instruction.index][size_t{lane} * getLaneBytes(shape)] / getLaneBytes(shape);
      result.values[lane] = operands[source / getLaneCount(shape)].values[source % getLaneCount(shape)];
    }
    return result;
  }
  const std::optional<LaneForm> form = findLaneForm(instruction.op);
  if (!form) return expandBitwiseOp(instruction.op, operands);
  const Shape shape = form->shapes.result;
  Lanes result{shape, operands[0].values, form->family == Family::Compare};
  switch (form->family) {
    case Family::Replace: result.values[instruction.lane] = operands[1].values[0]; return result;
    case Family::Swizzle: return expandSwizzle(operands[0], operands[1]);
    case Family::Extract:
      return {shape, {extendLane(operands[0].values[instruction.lane], shape, shape, form->isSigned)}};
    case Family::AllTrue:
    case Family::Bitmask: return {shape, {reduceLanes(*form, operands[0])}};
    default: break;
  }
  for (u32 lane = 0; lane < getLaneCount(shape); ++lane)
    result.values[lane] =
        form->family < Family::Extend ? computeLane(*form, operands, lane) : convertLane(*form, operands, lane);
  return result;
}

Value foldVector(ir::Function& function, const ir::Inst& inst) {
  const auto rejectScalarOp = [](Op, const ir::Values&) { return Value(); };
  LaneExpander expander(function, rejectScalarOp);
  const Shape shape = findLaneShapes(inst.op).value_or(LaneShapes{Shape::I8}).operands;
  std::array<Lanes, 3> operands;
  for (u32 i = 0; i < inst.operands.size(); ++i) {
    const Value operand = inst.operands[i];
    if (function[operand].op != V128Const && !function[operand].isNumber()) return {};
    operands[i] = function[operand].isNumber()
                      ? Lanes{shape, {operand}}
                      : expander.splitConstant(function.vectors[function[operand].index], shape);
  }
  const Lanes lanes = expander.expandInstruction(inst, std::span(operands).first(inst.operands.size()));
  if (inst.result != ValType::V128) return lanes.values[0];
  wasm::V128 bytes{};
  const Lanes byteLanes = expander.reshapeVector(lanes, Shape::I8);
  for (u32 i = 0; i < bytes.size(); ++i) {
    if (!byteLanes.values[i]) return {};
    bytes[i] = static_cast<u8>(function[byteLanes.values[i]].getBits());
  }
  return function.getConstant({.op = V128Const, .index = function.internVector(bytes)}, ValType::V128);
}

}  // namespace whittle::analysis
