// Conversions between values. Each has deterministic NaN bits, so that any result may be stored or logged.
import { makeNumber } from "../generator/constants.mjs";
import { canonicalizeNan } from "../generator/numbers.mjs";
import { makeLocalGet, makeOp } from "../generator/tree.mjs";
import { makeRefType } from "../generator/types.mjs";
import { expandBraces } from "../generator/vectors.mjs";

const [EQ, EXTERN, FUNC] = [makeRefType("eq"), makeRefType("extern"), makeRefType("func")];

/**
 * Defines one conversion for each of `names`, which share `weight`. `makeOperands(generator)` returns the remaining
 * operands.
 */
function defineConversions(
  weight,
  from,
  to,
  names,
  { requiredFeature, makeOperands = () => [], finishNode = (node) => node } = {},
) {
  return expandBraces(names).map((name, _, all) => ({
    weight: weight / all.length,
    name,
    from,
    to,
    requiredFeature,
    applyConversion: (generator, value) =>
      finishNode(makeOp(to, name.replaceAll("~", " "), value, ...makeOperands(generator))),
  }));
}

function defineIntegerConversions(type, float) {
  const constant = { makeOperands: (generator) => [makeNumber(generator.random, type)] };
  const variable = {
    makeOperands: (generator) => [
      generator.random.nextBoolean(0.5) ? generator.pickConvertedValue(type) : makeLocalGet(generator.pickParam(type)),
    ],
  };
  const comparisons = `${type}.{eq,ne} ${type}.{lt,gt,le,ge}_{s,u}`;
  const divisions = `${type}.{div,rem}_{s,u}`;
  return [
    defineConversions(4, type, type, `${type}.extend{8,16}_s`, { requiredFeature: "sign-ext" }),
    defineConversions(3, type, type, `${type}.{add,add,sub,mul,and,and,or,xor,shl,shr_s,shr_u,rotl}`, constant),
    defineConversions(1.5, type, type, `${type}.{add,sub,mul,and,or,xor,shl,shr_s,shr_u,rotr}`, variable),
    defineConversions(0.5, type, type, divisions, constant),
    defineConversions(0.5, type, type, divisions, variable),
    defineConversions(0.5, type, type, `${type}.{clz,ctz,popcnt}`),
    defineConversions(1, type, "i32", `${type}.eqz`),
    defineConversions(1, type, "i32", comparisons, constant),
    defineConversions(0.5, type, "i32", comparisons, variable),
    defineConversions(1.5, type, float, `${float}.reinterpret_${type}`, { requiredFeature: "floats" }),
    defineConversions(0.5, type, float, `${float}.convert_${type}_{s,u}`, { requiredFeature: "floats" }),
  ];
}

function defineFloatConversions(type, bits) {
  const makeOperands = (generator) => [
    generator.random.nextBoolean(0.3) ? generator.pickConvertedValue(type) : makeNumber(generator.random, type),
  ];
  const finishNode = (node) => canonicalizeNan(type, node);
  return [
    defineConversions(6, type, bits, `${bits}.reinterpret_${type}`),
    defineConversions(2, type, type, `${type}.{neg,abs}`),
    defineConversions(0.5, type, type, `${type}.copysign`, { makeOperands }),
    defineConversions(1, type, type, `${type}.{add,sub,mul,div,min,max}`, { makeOperands, finishNode }),
    defineConversions(1, type, "i32", `${type}.{eq,ne,lt,gt,le,ge}`, { makeOperands }),
    defineConversions(0.5, type, bits, `${bits}.trunc_${type}_{s,u}`),
    defineConversions(0.5, type, bits, `${bits}.trunc_sat_${type}_{s,u}`, { requiredFeature: "nontrapping-fptoint" }),
  ];
}

const createFloatOptions = (type) => ({ requiredFeature: "floats", finishNode: (node) => canonicalizeNan(type, node) });
const [simd, gc] = [{ requiredFeature: "simd" }, { requiredFeature: "gc" }];
const defineConversionsAfterCast = (weight, to, cast, names) =>
  defineConversions(weight, EQ, to, names).map((conversion) => ({
    ...conversion,
    applyConversion: (generator, value) => conversion.applyConversion(generator, makeOp(EQ, `ref.cast ${cast}`, value)),
  }));
const TARGETS = "(ref~{,null~}{eq,i31,struct,array,none,$Base,$Derived,$Other})";

// In a list of mnemonics, `~` stands for a space inside one instruction.
const CONVERSIONS = [
  ...defineIntegerConversions("i32", "f32"),
  ...defineIntegerConversions("i64", "f64"),
  ...defineFloatConversions("f32", "i32"),
  ...defineFloatConversions("f64", "i64"),
  defineConversions(6, "i32", "i64", "i64.extend_i32_{s,u}"),
  defineConversions(6, "i64", "i32", "i32.wrap_i64"),
  defineConversions(1, "i64", "i64", "i64.extend32_s", { requiredFeature: "sign-ext" }),
  defineConversions(1, "f32", "f64", "f64.promote_f32", createFloatOptions("f64")),
  defineConversions(1, "f64", "f32", "f32.demote_f64", createFloatOptions("f32")),

  defineConversions(0.5, "i32", "v128", "{i8x16,i16x8,i32x4}.splat", simd),
  defineConversions(0.3, "i64", "v128", "i64x2.splat", simd),
  defineConversions(0.3, "f32", "v128", "f32x4.splat", simd),
  defineConversions(0.3, "f64", "v128", "f64x2.splat", simd),
  defineConversions(4, "v128", "i32", "{i8x16,i16x8}.extract_lane_{s,u}~{0,1,7} i32x4.extract_lane~{0,3}"),
  defineConversions(1, "v128", "i32", "v128.any_true i8x16.{bitmask,all_true}"),
  defineConversions(2, "v128", "i64", "i64x2.extract_lane~{0,1}"),
  defineConversions(1, "v128", "f32", "f32x4.extract_lane~{0,3}"),
  defineConversions(1, "v128", "f64", "f64x2.extract_lane~{0,1}"),
  defineConversions(2, "v128", "v128", "v128.not i16x8.extend_{low,high}_i8x16_{s,u} {i32x4,f32x4}.neg"),
  defineConversions(2, "v128", "v128", "v128.{and,xor,andnot} i16x8.{sub,gt_u}", {
    makeOperands: (generator) => [generator.pickConvertedValue("v128")],
  }),
  defineConversions(1, "v128", "v128", "{i8x16,i32x4}.replace_lane~{0,1}", {
    makeOperands: (generator) => [generator.pickConvertedValue("i32")],
  }),

  defineConversions(1, FUNC, "i32", "ref.is_null"),
  defineConversions(1, FUNC, FUNC, "ref.as_non_null", { requiredFeature: "typed-references" }),
  defineConversions(1, FUNC, "i32", "ref.test~(ref~{,null~}$t0)", gc),
  defineConversions(1, EXTERN, "i32", "ref.is_null"),
  defineConversions(1, EXTERN, EXTERN, "ref.as_non_null", { requiredFeature: "typed-references" }),
  defineConversions(0.3, "i32", EQ, "ref.i31", gc),
  defineConversions(1, EQ, EXTERN, "extern.convert_any"),
  defineConversions(1, EXTERN, EQ, "any.convert_extern", {
    ...gc,
    finishNode: (node) => makeOp(EQ, `ref.cast ${EQ}`, node),
  }),
  defineConversions(1, EQ, "i32", "ref.is_null"),
  defineConversions(1, EQ, EQ, "ref.as_non_null"),
  defineConversions(2, EQ, "i32", "ref.eq", { makeOperands: (generator) => [generator.pickConvertedValue(EQ)] }),
  defineConversions(5, EQ, "i32", `ref.test~${TARGETS}`),
  defineConversions(3, EQ, EQ, `ref.cast~${TARGETS}`),
  defineConversionsAfterCast(1, "i32", makeRefType("i31"), "i31.get_{s,u}"),
  defineConversionsAfterCast(1, "i32", makeRefType("array"), "array.len"),
  defineConversionsAfterCast(2, "i32", makeRefType("$Base"), "struct.get_{s,u}~$Base~{0,1}"),
].flat();

const BY_SOURCE = Map.groupBy(CONVERSIONS, ({ from }) => from);

/** Matches conversions that only change a width or a type, which can be folded into accesses, casts and branches. */
const TYPE_CONVERSION_PATTERN = /extend|wrap|reinterpret|eqz|ref\./;

/** Applies one conversion to `value`, to `targetType` if given. Returns undefined if none applies. */
export function convertValue(generator, value, targetType) {
  const isApplicable = ({ to, requiredFeature }) =>
    (!targetType || to === targetType) && (!requiredFeature || generator.hasFeature(requiredFeature));
  const all = BY_SOURCE.get(value.type).filter(isApplicable);
  const typeConversions = generator.prefersTypeConversions
    ? all.filter(({ name }) => TYPE_CONVERSION_PATTERN.test(name))
    : [];
  return generator.random
    .pickWeightedItem(typeConversions.length > 0 ? typeConversions : all)
    ?.applyConversion(generator, value);
}
