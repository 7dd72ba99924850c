// The semantics of WebAssembly's operators, as SMT-LIB bit-vectors. A float is represented by its bits.

export const encodeBitVector = (value, width) => `(_ bv${BigInt.asUintN(width, BigInt(value))} ${width})`;
export const encodeOr = (conditions) => `(or false ${conditions.join(" ")})`;
export const encodeIsZero = (value, width) => `(= ${value} ${encodeBitVector(0, width)})`;

const encodeBoolean = (condition) => `(ite ${condition} ${encodeBitVector(1, 32)} ${encodeBitVector(0, 32)})`;
const extractLowBits = (count, value) => `((_ extract ${count - 1} 0) ${value})`;
const extractBit = (bitIndex, value) => `((_ extract ${bitIndex} ${bitIndex}) ${value})`;

/** Returns the operators of one `width`, by name without the type. Each maps its operands to its result. */
function defineOperators(width) {
  const bitIndices = Array.from({ length: width }, (_, bitIndex) => bitIndex);
  const signBit = encodeBitVector(1n << BigInt(width - 1), width);
  const float = width === 32 ? "8 24" : "11 53";

  const defineBinaryOperator = (name) => (a, b) => `(${name} ${a} ${b})`;
  const defineComparison = (name) => (a, b) => encodeBoolean(`(${name} ${a} ${b})`);
  const defineShift = (name) => (a, count) => `(${name} ${a} (bvand ${count} ${encodeBitVector(width - 1, width)}))`;
  const defineRotation = (forward, backward) => (a, count) =>
    `(bvor ${defineShift(forward)(a, count)} ${defineShift(backward)(a, `(bvneg ${count})`)})`;
  const defineZeroCount = (order) => (a) =>
    order.reduceRight(
      (rest, bitIndex, zeros) => `(ite (= ${extractBit(bitIndex, a)} #b1) ${encodeBitVector(zeros, width)} ${rest})`,
      encodeBitVector(width, width),
    );
  const defineSignExtension = (from) => (a) => `((_ sign_extend ${width - from}) ${extractLowBits(from, a)})`;
  const defineConversion = (name) => (a) => `(fp.to_ieee_bv ((_ ${name} ${float}) RNE ${a}))`;
  const encodeFloatEquality = (a, b) => `(fp.eq ((_ to_fp ${float}) ${a}) ((_ to_fp ${float}) ${b}))`;
  const encodeMagnitude = (a) => `(bvand ${a} (bvnot ${signBit}))`;

  return {
    i: {
      add: defineBinaryOperator("bvadd"),
      sub: defineBinaryOperator("bvsub"),
      mul: defineBinaryOperator("bvmul"),
      div_s: defineBinaryOperator("bvsdiv"),
      div_u: defineBinaryOperator("bvudiv"),
      rem_s: defineBinaryOperator("bvsrem"),
      rem_u: defineBinaryOperator("bvurem"),
      and: defineBinaryOperator("bvand"),
      or: defineBinaryOperator("bvor"),
      xor: defineBinaryOperator("bvxor"),
      shl: defineShift("bvshl"),
      shr_s: defineShift("bvashr"),
      shr_u: defineShift("bvlshr"),
      rotl: defineRotation("bvshl", "bvlshr"),
      rotr: defineRotation("bvlshr", "bvshl"),
      clz: defineZeroCount(bitIndices.toReversed()),
      ctz: defineZeroCount(bitIndices),
      popcnt: (a) =>
        `((_ zero_extend ${width - 7}) (bvadd ${bitIndices.map((bitIndex) => `(concat #b000000 ${extractBit(bitIndex, a)})`).join(" ")}))`,
      eqz: (a) => encodeBoolean(encodeIsZero(a, width)),
      eq: defineComparison("="),
      ne: defineComparison("distinct"),
      lt_s: defineComparison("bvslt"),
      lt_u: defineComparison("bvult"),
      gt_s: defineComparison("bvsgt"),
      gt_u: defineComparison("bvugt"),
      le_s: defineComparison("bvsle"),
      le_u: defineComparison("bvule"),
      ge_s: defineComparison("bvsge"),
      ge_u: defineComparison("bvuge"),
      extend8_s: defineSignExtension(8),
      extend16_s: defineSignExtension(16),
      extend32_s: defineSignExtension(32),
      extend_i32_s: defineSignExtension(32),
      extend_i32_u: (a) => `((_ zero_extend 32) ${a})`,
      wrap_i64: (a) => extractLowBits(32, a),
      [`reinterpret_f${width}`]: (a) => a,
    },
    f: {
      neg: (a) => `(bvxor ${a} ${signBit})`,
      abs: encodeMagnitude,
      copysign: (a, b) => `(bvor ${encodeMagnitude(a)} (bvand ${b} ${signBit}))`,
      eq: (a, b) => encodeBoolean(encodeFloatEquality(a, b)),
      ne: (a, b) => encodeBoolean(`(not ${encodeFloatEquality(a, b)})`),
      convert_i32_s: defineConversion("to_fp"),
      convert_i64_s: defineConversion("to_fp"),
      convert_i32_u: defineConversion("to_fp_unsigned"),
      convert_i64_u: defineConversion("to_fp_unsigned"),
      [`reinterpret_i${width}`]: (a) => a,
    },
  };
}

const operators = new Map([["select", (a, b, condition) => `(ite ${encodeIsZero(condition, 32)} ${b} ${a})`]]);
for (const width of [32, 64])
  for (const [kind, named] of Object.entries(defineOperators(width)))
    for (const [name, encode] of Object.entries(named)) operators.set(`${kind}${width}.${name}`, encode);

/** Encodes the result of a term from print_rules.cpp, assuming that it does not trap. */
export function encodeResult({ slot, literal, operator, operands, width }) {
  if (!operator) return slot ?? encodeBitVector(literal, width);
  if (!operators.has(operator)) throw new Error(`semantics.mjs has no definition of ${operator}`);
  return operators.get(operator)(...operands.map(encodeResult));
}

/** Encodes the condition under which a term traps. All operands are evaluated, including those of `select`. */
export function encodeTrapCondition({ operator = "", operands = [], width }) {
  const causes = operands.map(encodeTrapCondition);
  if (/\.(div|rem)_/.test(operator)) {
    const [dividend, divisor] = operands.map(encodeResult);
    causes.push(encodeIsZero(divisor, width));
    if (operator.endsWith("div_s"))
      causes.push(
        `(and (= ${dividend} ${encodeBitVector(1n << BigInt(width - 1), width)}) (= ${divisor} ${encodeBitVector(-1, width)}))`,
      );
  }
  return encodeOr(causes);
}
