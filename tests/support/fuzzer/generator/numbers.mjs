// Arithmetic. A computed NaN has nondeterministic bits, so it is canonicalized wherever they are observable.
import { makeNumber, pickInteger } from "./constants.mjs";
import { cloneNode, makeI32, makeIf, makeLocalGet, makeOp, makeSequence, markNodeEssential } from "./tree.mjs";
import { getBitWidth, isFloat, isInteger } from "./types.mjs";

const splitWords = (text) => text.split(" ");
const COMPARISONS = splitWords("eq ne lt_s lt_u gt_s gt_u le_s le_u ge_s ge_u");
const ARITHMETIC = splitWords("add add add sub sub mul and and or or xor shl shl shr_s shr_u shr_u rotl rotr");
const FLOAT_ARITHMETIC = splitWords("add sub mul div min max");

const pickIntegerType = (generator) => generator.random.pickItem(["i32", "i32", "i32", "i64"]);
const pickFloatType = (generator) => generator.random.pickItem(["f32", "f64"]);
const pickSign = (generator) => generator.random.pickItem(["s", "u"]);
const makeFixedConstant = (type, value) => makeOp(type, `${type}.const ${value}`);

function makeOperands(generator, type) {
  const left = generator.random.nextBoolean(0.1) ? makeNumber(generator.random, type) : generator.makeValue(type);
  if (generator.random.nextBoolean(0.08) && left.args.length === 0 && !left.arms) return [left, cloneNode(left)];
  return [left, generator.random.nextBoolean(0.5) ? makeNumber(generator.random, type) : generator.makeValue(type)];
}

export const canonicalizeNan = (type, value, shape = type) =>
  markNodeEssential(makeOp(type, `call $canonical_${shape}`, value));

/** Generates a value whose bits are deterministic, even if it is a NaN. */
export function makeDeterministicValue(generator, type) {
  if (!isFloat(type)) return generator.makeValue(type);
  if (generator.module.canonicalizesNans) return canonicalizeNan(type, generator.makeValue(type));
  const bits = `i${getBitWidth(type)}`;
  return generator.random.pickItem([
    () => canonicalizeNan(type, generator.makeValue(type)),
    () => canonicalizeNan(type, generator.makeValue(type)),
    () => makeNumber(generator.random, type),
    () => makeOp(type, `${type}.reinterpret_${bits}`, generator.makeValue(bits)),
    () => makeOp(type, `${type}.${generator.random.pickItem(["neg", "abs"])}`, makeDeterministicValue(generator, type)),
    () => makeOp(type, `${type}.copysign`, makeDeterministicValue(generator, type), makeNumber(generator.random, type)),
  ])();
}

function makeDivision(generator, type) {
  const name = `${type}.${generator.random.pickItem(["div", "rem"])}_${pickSign(generator)}`;
  const dividend = generator.makeValue(type);
  if (generator.shouldOmitTrapGuard()) return makeOp(type, name, dividend, generator.makeValue(type));
  const divisor = pickInteger(generator.random, getBitWidth(type));
  const isSafe = divisor !== 0n && (divisor !== -1n || !name.endsWith("div_s"));
  if (isSafe && generator.random.nextBoolean(0.6))
    return makeOp(type, name, dividend, makeFixedConstant(type, divisor));
  const even = makeOp(
    type,
    `${type}.and`,
    generator.makeValue(type),
    makeFixedConstant(type, generator.random.pickItem([-4, 252])),
  );
  return makeOp(
    type,
    name,
    dividend,
    makeOp(type, `${type}.or`, even, makeFixedConstant(type, generator.random.pickItem([1, 2]))),
  );
}

/** Generates a division that would trap without its enclosing condition. */
function makeGuardedDivision(generator, type) {
  const divisor = generator.pickVariable((candidate) => candidate.type === type);
  if (!divisor) return undefined;
  const quotient = makeOp(
    type,
    `${type}.${generator.random.pickItem(["div_u", "rem_u", "rem_s"])}`,
    generator.makeLeaf(type),
    makeLocalGet(divisor),
  );
  return makeIf([type], makeOp("i32", `${type}.eqz`, makeLocalGet(divisor)), [generator.makeLeaf(type)], [quotient]);
}

/** Generates nested operations with constant operands, which the algebraic rules match. */
function makeOperationChain(generator, type) {
  const shared = makeNumber(generator.random, type);
  let value = generator.makeValue(type);
  for (let remaining = generator.random.nextIntegerBetween(2, 3); remaining > 0; remaining--) {
    const operand = generator.random.nextBoolean(0.4) ? cloneNode(shared) : makeNumber(generator.random, type);
    const pair = generator.random.nextBoolean(0.85) ? [value, operand] : [operand, value];
    value = makeOp(type, `${type}.${generator.random.pickItem(ARITHMETIC)}`, ...pair);
  }
  return value;
}

/** Generates a small expression in which two variables occur several times. */
function makeSharedOperandTree(generator, type) {
  const leaves = [
    generator.makeLeaf(type),
    generator.makeLeaf(type),
    makeNumber(generator.random, type),
    makeFixedConstant(type, generator.random.pickItem([0, 1, -1])),
  ];
  const makeSubtree = (depth) =>
    depth === 0 || generator.random.nextBoolean(0.2)
      ? cloneNode(generator.random.pickItem(leaves))
      : makeOp(
          type,
          `${type}.${generator.random.pickItem(ARITHMETIC)}`,
          makeSubtree(depth - 1),
          makeSubtree(depth - 1),
        );
  return makeSubtree(2);
}

function makeIntegerUnaryOp(generator, type) {
  const extensions = ["extend8_s", "extend16_s", ...(type === "i64" ? ["extend32_s"] : [])];
  const names = ["clz", "ctz", "popcnt", ...(generator.hasFeature("sign-ext") ? extensions : [])];
  return makeOp(type, `${type}.${generator.random.pickItem(names)}`, generator.makeValue(type));
}

function makeWidthConversion(generator, type) {
  if (type === "i32") return makeOp(type, "i32.wrap_i64", generator.makeValue("i64"));
  return makeOp(type, `i64.extend_i32_${pickSign(generator)}`, generator.makeValue("i32"));
}

function makeTruncation(generator, type) {
  const source = pickFloatType(generator);
  const suffix = `${source}_${pickSign(generator)}`;
  if (generator.hasFeature("nontrapping-fptoint") && generator.random.nextBoolean(0.7))
    return makeOp(type, `${type}.trunc_sat_${suffix}`, generator.makeValue(source));
  if (generator.shouldOmitTrapGuard()) return makeOp(type, `${type}.trunc_${suffix}`, generator.makeValue(source));
  const small = makeOp("i32", "i32.and", generator.makeValue("i32"), makeI32(0xffffff));
  return makeOp(type, `${type}.trunc_${suffix}`, makeOp(source, `${source}.convert_i32_${pickSign(generator)}`, small));
}

/** Extracts the exponent and the quiet bit of a result, which are deterministic even for a NaN. */
function makeQuietBitTest(generator, type) {
  const float = `f${getBitWidth(type)}`;
  const result = makeOp(
    float,
    `${float}.${generator.random.pickItem(FLOAT_ARITHMETIC)}`,
    makeDeterministicValue(generator, float),
    makeNumber(generator.random, float),
  );
  const mask = makeFixedConstant(type, type === "i32" ? "0x7fc00000" : "0x7ff8000000000000");
  return markNodeEssential(
    makeOp(
      type,
      `${type}.and`,
      markNodeEssential(makeOp(type, `${type}.reinterpret_${float}`, markNodeEssential(result))),
      mask,
    ),
  );
}

function makeFloatConversion(generator, type) {
  const source = pickIntegerType(generator);
  return generator.random.pickItem([
    () => makeOp(type, `${type}.convert_${source}_${pickSign(generator)}`, generator.makeValue(source)),
    () =>
      type === "f32"
        ? makeOp(type, "f32.demote_f64", generator.makeValue("f64"))
        : makeOp(type, "f64.promote_f32", generator.makeValue("f32")),
    () => makeDeterministicValue(generator, type),
  ])();
}

function makeComparison(generator) {
  const type = pickIntegerType(generator);
  return makeOp("i32", `${type}.${generator.random.pickItem(COMPARISONS)}`, ...makeOperands(generator, type));
}

function makeFloatComparison(generator) {
  const type = pickFloatType(generator);
  return makeOp(
    "i32",
    `${type}.${generator.random.pickItem(splitWords("eq ne lt gt le ge"))}`,
    ...makeOperands(generator, type),
  );
}

/**
 * Returns a function that generates comparisons of one value with nearby constants, so that some comparisons imply
 * others.
 */
export function createComparisonFactory(generator) {
  const type = pickIntegerType(generator);
  const [subject, other] = [generator.makeLeaf(type), generator.makeLeaf(type)];
  const centre = pickInteger(generator.random, getBitWidth(type));
  const comparesWithVariable = generator.random.nextBoolean(0.25);
  return () => {
    const near = makeFixedConstant(
      type,
      BigInt.asIntN(getBitWidth(type), centre + BigInt(generator.random.nextIntegerBetween(-2, 2))),
    );
    const shifted = generator.random.nextBoolean(0.2)
      ? makeOp(
          type,
          `${type}.add`,
          cloneNode(subject),
          makeFixedConstant(type, generator.random.nextIntegerBetween(-3, 3)),
        )
      : cloneNode(subject);
    const pair = [shifted, comparesWithVariable ? cloneNode(other) : near];
    return makeOp(
      "i32",
      `${type}.${generator.random.pickItem(COMPARISONS)}`,
      ...(generator.random.nextBoolean(0.8) ? pair : pair.reverse()),
    );
  };
}

function makeCombinedCondition(generator) {
  const makeTest = generator.random.nextBoolean(0.6)
    ? createComparisonFactory(generator)
    : () => generator.makeCondition();
  return makeOp(
    "i32",
    `i32.${generator.random.pickItem(splitWords("and and or or xor eq ne"))}`,
    makeTest(),
    makeTest(),
  );
}

function makeZeroTest(generator) {
  const type = pickIntegerType(generator);
  return makeOp(
    "i32",
    `${type}.eqz`,
    type === "i32" && generator.random.nextBoolean(0.5) ? generator.makeCondition() : generator.makeValue(type),
  );
}

export const conditions = [
  { weight: 8, makeNode: makeComparison },
  { weight: 2, makeNode: makeFloatComparison, requiredFeature: "floats" },
  { weight: 2, makeNode: makeCombinedCondition },
  { weight: 3, makeNode: makeZeroTest },
  {
    weight: 2,
    makeNode: (generator) =>
      makeOp("i32", "i32.and", generator.makeValue("i32"), makeI32(1 << generator.random.nextIntegerBelow(4))),
  },
  { weight: 2, makeNode: (generator) => generator.makeValue("i32") },
  { weight: 2, makeNode: (generator) => generator.cloneEarlierNode("i32") },
  { weight: 0.5, makeNode: (generator) => makeSequence("i32", [makeI32(generator.random.nextIntegerBelow(2))]) },
];

const makeFloatOp = (generator, type, names, ...args) =>
  makeOp(type, `${type}.${generator.random.pickItem(names)}`, ...args);

export const productions = [
  {
    weight: 14,
    canProduce: isInteger,
    makeNode: (generator, type) =>
      makeOp(type, `${type}.${generator.random.pickItem(ARITHMETIC)}`, ...makeOperands(generator, type)),
  },
  { weight: 4, canProduce: isInteger, makeNode: makeOperationChain },
  { weight: 3, canProduce: isInteger, makeNode: makeSharedOperandTree },
  { weight: 2, canProduce: isInteger, makeNode: makeDivision },
  { weight: 0.5, canProduce: isInteger, makeNode: makeGuardedDivision },
  { weight: 2, canProduce: isInteger, makeNode: makeIntegerUnaryOp },
  { weight: 3, canProduce: isInteger, makeNode: makeWidthConversion },
  { weight: 5, canProduce: (type) => type === "i32", makeNode: (generator) => generator.makeCondition() },
  { weight: 1.5, canProduce: isInteger, requiredFeature: "floats", makeNode: makeTruncation },
  { weight: 0.5, canProduce: isInteger, requiredFeature: "floats", makeNode: makeQuietBitTest },
  {
    weight: 1,
    canProduce: isInteger,
    requiredFeature: "floats",
    makeNode: (generator, type) =>
      makeOp(
        type,
        `${type}.reinterpret_f${getBitWidth(type)}`,
        makeDeterministicValue(generator, `f${getBitWidth(type)}`),
      ),
  },
  {
    weight: 12,
    canProduce: isFloat,
    makeNode: (generator, type) => makeFloatOp(generator, type, FLOAT_ARITHMETIC, ...makeOperands(generator, type)),
  },
  {
    weight: 8,
    canProduce: isFloat,
    makeNode: (generator, type) =>
      makeFloatOp(generator, type, splitWords("neg neg abs sqrt ceil floor trunc nearest"), generator.makeValue(type)),
  },
  {
    weight: 2,
    canProduce: isFloat,
    makeNode: (generator, type) =>
      makeOp(type, `${type}.copysign`, generator.makeValue(type), makeDeterministicValue(generator, type)),
  },
  { weight: 6, canProduce: isFloat, makeNode: makeFloatConversion },
];
