#include "translate/operators.h"

#include <algorithm>
#include <utility>

#include "support/error.h"

namespace whittle::translate {
namespace {

using enum wasm::Op;
using wasm::Op;
using Pair = std::pair<Term, Term>;

bool isI64Shift(Op op) { return I64Shl <= op && op <= I64ShrU; }

Term roundToF32(const Term& value) { return makeCall("fround", {value}); }

Term checkDivisor(const Term& value) { return value.literal > 0U ? value : makeCall("divisor", {toExact(value)}); }

Term makeDivision(const Term& left, std::string_view symbol, const Term& right) {
  return makeBinaryOp(makeBinaryOp(left, symbol, right), "|", makeInt(0));
}

/// Uses a short-circuit operator if both operands are booleans and `right` has no side effects.
Term makeLogicalOp(const Expression& left, std::string_view symbol, const Expression& right) {
  if (left.low.form != Form::Boolean || right.low.form != Form::Boolean || right.effects.hasEffect())
    return makeBitwiseOp(left.low, symbol, right.low);
  return makeBinaryOp(left.low, symbol == "&" ? "&&" : "||", right.low, Form::Boolean);
}

/// `andHalves` and `multiplyHalves` may omit an operand, which is safe for the halves of an i64.
Term andHalves(const Term& left, const Term& right) {
  return left.isLiteral(0) || right.isLiteral(0) ? makeInt(0) : makeBitwiseOp(left, "&", right);
}

Term multiplyHalves(const Term& left, const Term& right) {
  return left.isLiteral(0) || right.isLiteral(0) ? makeInt(0) : multiplyI32(left, right);
}

Term compareI64(const Expression& left, std::string_view symbol, const Expression& right, bool isSigned) {
  Term lows = compareU32(left.low, symbol, right.low);
  if (left.high.literal && left.high.literal == right.high.literal) return lows;
  const Term highs = (isSigned ? compareTerms : compareU32)(left.high, symbol, right.high);
  return {compareTerms(left.high, "==", right.high).text + "?" + lows.text + ":" + highs.text, Precedence::Conditional,
          Form::Boolean};
}

Pair addI64(const Expression& left, const Expression& right) {
  const Term low = addI32(left.low, right.low);
  const bool mayCarry = !left.low.isLiteral(0) && !right.low.isLiteral(0);
  return {low, addI32(addI32(left.high, right.high), mayCarry ? compareU32(low, "<", right.low) : makeInt(0))};
}

Pair subtractI64(const Expression& left, const Expression& right) {
  const Term borrow = right.low.isLiteral(0) ? makeInt(0) : compareU32(left.low, "<", right.low);
  return {subtractI32(left.low, right.low), subtractI32(subtractI32(left.high, right.high), borrow)};
}

Pair multiplyI64(const Expression& left, const Expression& right) {
  const Term carry = makeCall("highProduct", {toExact(left.low), toExact(right.low)});
  return {multiplyHalves(left.low, right.low),
          addI32(addI32(carry, multiplyHalves(left.high, right.low)), multiplyHalves(right.high, left.low))};
}

Term shiftHalf(const Term& half, std::string_view symbol, const Term& count) {
  return half.isLiteral(0) ? half : makeBitwiseOp(half, symbol, count);
}

/// JavaScript takes `count` modulo 32, which gives the required shift both below 32 and from 32 up.
Pair shiftI64(Op op, const Expression& value, const Term& count) {
  if (count.literal && *count.literal % 64 == 0) return {value.low, value.high};
  const Term amount = count.literal ? makeInt(*count.literal % 32) : count;
  const auto shiftOutBits = [&](const Term& half, std::string_view symbol) {
    if (count.literal) return shiftHalf(half, symbol, makeInt(32 - *count.literal % 32));
    return shiftHalf(shiftHalf(half, symbol, makeInt(1)), symbol, makeBitwiseOp(count, "^", makeInt(31)));
  };
  const auto selectByCount = [&](const Term& ifLarge, const Term& ifSmall) {
    if (count.literal) return (*count.literal & 32) != 0 ? ifLarge : ifSmall;
    return makeTernaryOp(makeBitwiseOp(count, "&", makeInt(32)), ifLarge, ifSmall);
  };
  if (op == I64Shl) {
    const Term low = shiftHalf(value.low, "<<", amount);
    return {selectByCount(makeInt(0), low), selectByCount(low, makeBitwiseOp(shiftHalf(value.high, "<<", amount), "|",
                                                                             shiftOutBits(value.low, ">>>")))};
  }
  const Term high = shiftHalf(value.high, op == I64ShrS ? ">>" : ">>>", amount);
  return {selectByCount(high, makeBitwiseOp(shiftHalf(value.low, ">>>", amount), "|", shiftOutBits(value.high, "<<"))),
          selectByCount(op == I64ShrS ? shiftHalf(value.high, ">>", makeInt(31)) : makeInt(0), high)};
}

Term makeTruncation(const Term& value, double minimum, double limit) {
  return makeCall("truncate", {value, makeFloat(minimum), makeFloat(limit)});
}

Term joinHalves(const Term& low, const Term& high) {
  return makeBinaryOp(toUnsigned(low), "+", makeBinaryOp(high, "*", makeFloat(0x1p32)));
}

// clang-format off
/// Translates an `op` whose result is an i64.
Pair translateI64Op(Op op, const Expression& left, const Expression& right) {
  const Term& a = left.low;
  switch (op) {
    case I64Clz:
      return {makeTernaryOp(left.high, makeCall("clz32", {left.high}), addI32(makeCall("clz32", {a}), makeInt(32))),
              makeInt(0)};
    case I64Add: return addI64(left, right);
    case I64Sub: return subtractI64(left, right);
    case I64Mul: return multiplyI64(left, right);
    case I64And: return {andHalves(a, right.low), andHalves(left.high, right.high)};
    case I64Or: return {makeBitwiseOp(a, "|", right.low), makeBitwiseOp(left.high, "|", right.high)};
    case I64Xor: return {makeBitwiseOp(a, "^", right.low), makeBitwiseOp(left.high, "^", right.high)};
    case I64Shl: case I64ShrS: case I64ShrU: return shiftI64(op, left, right.low);
    case I64ExtendI32S: return {a, a.form == Form::NonNegative ? makeInt(0) : makeBitwiseOp(a, ">>", makeInt(31))};
    case I64ExtendI32U: return {a, makeInt(0)};
    case I64TruncF32S: case I64TruncF64S: return {makeCall("split", {makeTruncation(a, -0x1p63, 0x1p63)}), {}};
    case I64TruncF32U: case I64TruncF64U: return {makeCall("split", {makeTruncation(a, 0, 0x1p64)}), {}};
    case I64ReinterpretF64: return {makeCall("bitsOfDouble", {a}), {}};
    default: return {};
  }
}

Term translateOp(Op op, const Expression& left, const Expression& right) {
  const Term& a = left.low;
  const Term& b = right.low;
  switch (op) {
    case I32Eqz: return makeZeroTest(a);
    case I32Eq: case F32Eq: case F64Eq: return compareTerms(a, "==", b);
    case I32Ne: case F32Ne: case F64Ne: return compareTerms(a, "!=", b);
    case I32LtS: case F32Lt: case F64Lt: return compareTerms(a, "<", b);
    case I32GtS: case F32Gt: case F64Gt: return compareTerms(a, ">", b);
    case I32LeS: case F32Le: case F64Le: return compareTerms(a, "<=", b);
    case I32GeS: case F32Ge: case F64Ge: return compareTerms(a, ">=", b);
    case I32LtU: return compareU32(a, "<", b);
    case I32GtU: return compareU32(a, ">", b);
    case I32LeU: return compareU32(a, "<=", b);
    case I32GeU: return compareU32(a, ">=", b);
    case I32Clz: return makeCall("clz32", {toExact(a)}, Form::NonNegative);
    case I32Add: return addI32(a, b);
    case I32Sub: return subtractI32(a, b);
    case I32Mul: return multiplyI32(a, b);
    case I32DivS:
      return b.literal > 0U && !b.isLiteral(~0U) ? makeDivision(toExact(a), "/", b)
                                                 : makeCall("divide", {toExact(a), toExact(b)});
    case I32DivU: return makeDivision(toUnsigned(a), "/", toUnsigned(checkDivisor(b)));
    case I32RemS: return makeDivision(toExact(a), "%", checkDivisor(b));
    case I32RemU: return makeDivision(toUnsigned(a), "%", toUnsigned(checkDivisor(b)));
    case I32And: return makeLogicalOp(left, "&", right);
    case I32Or: return makeLogicalOp(left, "|", right);
    case I32Xor: return makeBitwiseOp(a, "^", b);
    case I32Shl: return makeBitwiseOp(a, "<<", b);
    case I32ShrS: return makeBitwiseOp(a, ">>", b);
    case I32ShrU: return makeBitwiseOp(a, ">>>", b);

    case I64Eqz: return makeZeroTest(makeBitwiseOp(a, "|", left.high));
    case I64Eq:
      return makeBinaryOp(compareTerms(a, "==", b), "&&", compareTerms(left.high, "==", right.high), Form::Boolean);
    case I64Ne:
      return makeBinaryOp(compareTerms(a, "!=", b), "||", compareTerms(left.high, "!=", right.high), Form::Boolean);
    case I64LtS: case I64LtU: return compareI64(left, "<", right, op == I64LtS);
    case I64GtS: case I64GtU: return compareI64(left, ">", right, op == I64GtS);
    case I64LeS: case I64LeU: return compareI64(left, "<=", right, op == I64LeS);
    case I64GeS: case I64GeU: return compareI64(left, ">=", right, op == I64GeS);

    case F32Abs: case F64Abs: return makeCall("abs", {a});
    case F32Neg: case F64Neg: return {"-" + a.formatOperand(Precedence::Primary), Precedence::Unary};
    case F32Ceil: case F64Ceil: return makeCall("ceil", {a});
    case F32Floor: case F64Floor: return makeCall("floor", {a});
    case F32Trunc: case F64Trunc: return makeCall("trunc", {a});
    case F32Min: case F64Min: return makeCall("min", {a, b});
    case F32Max: case F64Max: return makeCall("max", {a, b});
    // A double has enough bits that rounding twice gives the same result as rounding once.
    case F32Sqrt: return roundToF32(makeCall("sqrt", {a}));
    case F32Add: return roundToF32(makeBinaryOp(a, "+", b));
    case F32Sub: return roundToF32(makeBinaryOp(a, "-", b));
    case F32Mul: return roundToF32(makeBinaryOp(a, "*", b));
    case F32Div: return roundToF32(makeBinaryOp(a, "/", b));
    case F64Sqrt: return makeCall("sqrt", {a});
    case F64Add: return makeBinaryOp(a, "+", b);
    case F64Sub: return makeBinaryOp(a, "-", b);
    case F64Mul: return makeBinaryOp(a, "*", b);
    case F64Div: return makeBinaryOp(a, "/", b);

    case I32WrapI64: case F64PromoteF32: return a;
    case I32TruncF32S: case I32TruncF64S: return makeBinaryOp(makeTruncation(a, -0x1p31, 0x1p31), "|", makeInt(0));
    case I32TruncF32U: case I32TruncF64U: return makeBinaryOp(makeTruncation(a, 0, 0x1p32), "|", makeInt(0));
    case F32ConvertI32S: case F32DemoteF64: return roundToF32(toExact(a));
    case F32ConvertI32U: return roundToF32(toUnsigned(a));
    case F64ConvertI32S: return toFloat(toExact(a));
    case F64ConvertI32U: return toFloat(toUnsigned(a));
    case F32ConvertI64S: return makeCall("toSingle", {toExact(a), toExact(left.high)});
    case F32ConvertI64U: return makeCall("toSingle", {toExact(a), toUnsigned(left.high)});
    case F64ConvertI64S: return joinHalves(a, toExact(left.high));
    case F64ConvertI64U: return joinHalves(a, toUnsigned(left.high));
    case I32ReinterpretF32: return makeCall("bitsOfSingle", {a});
    case F32ReinterpretI32: return makeCall("singleOf", {toExact(a)});
    case F64ReinterpretI64: return makeCall("doubleOf", {toExact(a), toExact(left.high)});

    // The only remaining SIMD operator: a vector enters or leaves the module as an array of four i32.
    case I64x2Splat: return {"[" + joinTexts(flattenValues(std::array{left, left})) + "]"};
    default: return {};
  }
}
// clang-format on

}  // namespace

bool needsSpilledOperands(Op op, std::span<const Expression> operands) {
  const Effects effects = combineEffects(operands);
  if (op == I64ExtendI32U) return effects.writes != 0;
  if (op == I64ExtendI32S) return true;
  if (!operands[0].isPair()) return false;
  if (op == I32WrapI64) return effects.mayTrap && !operands[0].high.literal;
  const std::optional<u32> count = operands.back().low.literal;
  const bool movesOneHalf = isI64Shift(op) && op != I64ShrS && count && (*count & 32) != 0;
  const bool usesHalvesOnce = (I64Eqz <= op && op <= I64Ne) || (I64And <= op && op <= I64Xor) || movesOneHalf;
  return effects.mayTrap || !usesHalvesOnce;
}

Expression applyOperator(Op op, std::span<const Expression> operands) {
  const wasm::OpInfo& info = getOpcodeInfo(op);
  Pair result = info.result == wasm::ValType::I64 ? translateI64Op(op, operands[0], operands.back())
                                                  : Pair(translateOp(op, operands[0], operands.back()), {});
  if (result.first.text.empty())
    throw Error(ErrorCode::Internal, "internal error: " + std::string(info.name) + " was not lowered");
  return makeExpression(operands, std::move(result.first), std::move(result.second),
                        info.effects.has(wasm::Effect::Traps) ? kTrap : Effects());
}

}  // namespace whittle::translate
