// SIMD, except memory accesses. Float results are canonicalized immediately, so a vector's bits are deterministic.
import { canonicalizeNan, makeDeterministicValue } from "./numbers.mjs";
import { makeOp } from "./tree.mjs";
import { NUMBERS } from "./types.mjs";

const SHAPES = { i8x16: "i32", i16x8: "i32", i32x4: "i32", i64x2: "i64", f32x4: "f32", f64x2: "f64" };
const INTEGER_SHAPES = ["i8x16", "i16x8", "i32x4", "i64x2"];

/** Expands each `{a,b}` as a shell does. */
export function expandBraces(patterns) {
  return patterns.split(/\s+/).flatMap((pattern) => {
    const [, before, choices, after] = /^(.*?)\{(.*?)\}(.*)$/.exec(pattern) ?? [];
    return choices ? choices.split(",").flatMap((choice) => expandBraces(before + choice + after)) : [pattern];
  });
}

const defineOperators = (...byArity) =>
  byArity.flatMap((patterns, index) => expandBraces(patterns).map((name) => ({ name, arity: index + 1 })));

const OPERATORS = defineOperators(
  `v128.not {i8x16,i16x8,i32x4,i64x2,f32x4,f64x2}.{abs,neg} i8x16.popcnt {f32x4,f64x2}.{sqrt,ceil,floor,trunc,nearest}
   {i16x8.extadd_pairwise_i8x16,i32x4.extadd_pairwise_i16x8}_{s,u} i16x8.extend_{low,high}_i8x16_{s,u}
   i32x4.extend_{low,high}_i16x8_{s,u} i64x2.extend_{low,high}_i32x4_{s,u} i32x4.trunc_sat_f32x4_{s,u}
   i32x4.trunc_sat_f64x2_{s,u}_zero f32x4.convert_i32x4_{s,u} f64x2.convert_low_i32x4_{s,u} f32x4.demote_f64x2_zero
   f64x2.promote_low_f32x4`,
  `v128.{and,or,xor,andnot,and,or,xor} i8x16.swizzle {i8x16,i16x8,i32x4,i64x2}.{add,sub,eq,ne,lt_s,gt_s,le_s,ge_s}
   {i8x16,i16x8,i32x4}.{lt_u,gt_u,le_u,ge_u,min_s,min_u,max_s,max_u} {i16x8,i32x4,i64x2}.mul
   {i8x16,i16x8}.{add_sat_s,add_sat_u,sub_sat_s,sub_sat_u,avgr_u} {i8x16.narrow_i16x8,i16x8.narrow_i32x4}_{s,u}
   i16x8.q15mulr_sat_s i32x4.dot_i16x8_s i16x8.extmul_{low,high}_i8x16_{s,u} i32x4.extmul_{low,high}_i16x8_{s,u}
   i64x2.extmul_{low,high}_i32x4_{s,u} {f32x4,f64x2}.{add,sub,mul,div,min,max,pmin,pmax,eq,ne,lt,gt,le,ge}`,
  "v128.{bitselect,bitselect,bitselect}",
);

const RELAXED_OPERATORS = defineOperators(
  "i32x4.relaxed_trunc_f32x4_{s,u} i32x4.relaxed_trunc_f64x2_{s,u}_zero",
  "i8x16.relaxed_swizzle {f32x4,f64x2}.relaxed_{min,max} i16x8.relaxed_{q15mulr_s,dot_i8x16_i7x16_s}",
  "{f32x4,f64x2}.relaxed_{madd,nmadd} {i8x16,i16x8,i32x4,i64x2}.relaxed_laneselect i32x4.relaxed_dot_i8x16_i7x16_add_s",
);

const MAKES_NAN = /^(f32x4|f64x2)\.(sqrt|ceil|floor|trunc|nearest|add|sub|mul|div|min|max|demote|promote|relaxed)/;

function makeVectorOp(generator, operators) {
  const { name, arity } = generator.random.pickItem(operators);
  const result = makeOp("v128", name, ...generator.makeValues(Array(arity).fill("v128")));
  const shape = MAKES_NAN.exec(name)?.[1];
  return shape ? canonicalizeNan("v128", result, shape) : result;
}

const pickLane = (generator, shape) => generator.random.nextIntegerBelow(Number(shape.split("x")[1]));

function makeVectorFromScalar(generator) {
  const [shape, type] = generator.random.pickItem(Object.entries(SHAPES));
  if (generator.random.nextBoolean(0.5))
    return makeOp("v128", `${shape}.splat`, makeDeterministicValue(generator, type));
  return makeOp(
    "v128",
    `${shape}.replace_lane ${pickLane(generator, shape)}`,
    generator.makeValue("v128"),
    makeDeterministicValue(generator, type),
  );
}

function makeShift(generator) {
  const name = `${generator.random.pickItem(INTEGER_SHAPES)}.${generator.random.pickItem(["shl", "shr_s", "shr_u"])}`;
  return makeOp("v128", name, ...generator.makeValues(["v128", "i32"]));
}

function makeShuffle(generator) {
  const first = generator.random.pickItem([0, 16, undefined, undefined]);
  const lanes = generator.random.generateList(16, 16, (lane) =>
    first === undefined ? generator.random.nextIntegerBelow(32) : first + lane,
  );
  return makeOp("v128", `i8x16.shuffle ${lanes.join(" ")}`, ...generator.makeValues(["v128", "v128"]));
}

function makeScalarFromVector(generator, type) {
  if (type === "i32" && generator.random.nextBoolean(0.3))
    return makeOp(
      type,
      generator.random.pickItem(expandBraces("v128.any_true {i8x16,i16x8,i32x4,i64x2}.{all_true,bitmask}")),
      generator.makeValue("v128"),
    );
  const shape = generator.random.pickItem(Object.keys(SHAPES).filter((candidate) => SHAPES[candidate] === type));
  const sign = shape.startsWith(type) ? "" : generator.random.pickItem(["_s", "_u"]);
  return makeOp(type, `${shape}.extract_lane${sign} ${pickLane(generator, shape)}`, generator.makeValue("v128"));
}

const isVector = (type) => type === "v128";

export const productions = [
  { weight: 20, canProduce: isVector, makeNode: (generator) => makeVectorOp(generator, OPERATORS) },
  {
    weight: 3,
    canProduce: isVector,
    requiredFeature: "relaxed-simd",
    makeNode: (generator) => makeVectorOp(generator, RELAXED_OPERATORS),
  },
  { weight: 6, canProduce: isVector, makeNode: makeVectorFromScalar },
  { weight: 2, canProduce: isVector, makeNode: makeShift },
  { weight: 2, canProduce: isVector, makeNode: makeShuffle },
  { weight: 2, canProduce: (type) => NUMBERS.includes(type), requiredFeature: "simd", makeNode: makeScalarFromVector },
];
