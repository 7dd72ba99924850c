// Compares each lowering with the engine's instruction. Operands and results are passed to the host as 64 raw bits.
import assert from "node:assert/strict";
import { test } from "node:test";
import { print } from "@bytecodealliance/jco";
import { LOWERED_PATTERNS } from "../support/fuzzer/features.mjs";
import { importInstalled } from "../support/installed.mjs";
import { assembleWat, instantiateExports } from "../support/modules.mjs";
import { Random } from "../support/random.mjs";

const { optimize } = await importInstalled("wasm-whittle");
const lower = Object.keys(LOWERED_PATTERNS);

async function lowerAllFeatures(input, level) {
  const { bytes } = await optimize(input, { level, lower });
  const text = await print(bytes);
  for (const pattern of Object.values(LOWERED_PATTERNS)) assert.doesNotMatch(text, pattern);
  return bytes;
}

function getOutcome(action) {
  try {
    return action();
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError)) throw error;
    return "trap";
  }
}

const defineOperations = (types, names, getOperandTypes) =>
  types.flatMap((type) =>
    names.split(" ").map((name) => ({ name: `${type}.${name}`, type, operands: getOperandTypes(type, name) })),
  );
const [getUnaryOperands, getBinaryOperands] = [(type) => [type], (type) => [type, type]];
const OPERATIONS = [
  ...defineOperations(["i64"], "mul div_s div_u rem_s rem_u", getBinaryOperands),
  ...defineOperations(["i32", "i64"], "rotl rotr", getBinaryOperands),
  ...defineOperations(["i32", "i64"], "ctz popcnt extend8_s extend16_s", getUnaryOperands),
  ...defineOperations(["i64"], "extend32_s", getUnaryOperands),
  ...defineOperations(["f32", "f64"], "nearest trunc", getUnaryOperands),
  ...defineOperations(["f32", "f64"], "copysign", getBinaryOperands),
  ...defineOperations(["i32", "i64"], "trunc_sat_f32_s trunc_sat_f32_u trunc_sat_f64_s trunc_sat_f64_u", (_, name) => [
    name.slice(10, 13),
  ]),
];

const FROM_BITS = { i64: "", i32: "i32.wrap_i64", f64: "f64.reinterpret_i64", f32: "i32.wrap_i64 f32.reinterpret_i32" };
const TO_BITS = {
  i64: "",
  i32: "i64.extend_i32_u",
  f64: "i64.reinterpret_f64",
  f32: "i32.reinterpret_f32 i64.extend_i32_u",
};
const QUIET = { f32: "0x7fc00000", f64: "0x7ff8000000000000" };

/**
 * Formats a function of two i64 that applies an operation to `sources`. Only the quiet bit of a rounded NaN is
 * compared.
 */
function formatFunction({ name, type }, sources, exported) {
  const mask = /nearest|trunc$/.test(name)
    ? `(i64.and (select (i64.const -1) (i64.const ${QUIET[type]}) (${type}.eq (local.get $result) (local.get $result))))`
    : "";
  return `(func (export "${exported}") (param i64 i64) (result i64) (local $result ${type})
    ${sources.join(" ")} ${name} local.tee $result ${TO_BITS[type]} ${mask})`;
}

const formatParameters = ({ operands }) => operands.map((type, index) => `local.get ${index} ${FROM_BITS[type]}`);

function toBits(type, value) {
  const bits = new BigUint64Array(1);
  new (type === "f32" ? Float32Array : Float64Array)(bits.buffer)[0] = value;
  return bits[0];
}

function getEdgeValues(type) {
  const powers = [0, 1, 2, 3, 5, 6, 7, 8, 15, 16, 22, 23, 24, 31, 32, 33, 51, 52, 53, 62, 63, 64];
  const addNeighbours = (values) => values.flatMap((value) => [value - 1n, value, value + 1n]);
  const integers = addNeighbours(powers.flatMap((power) => [2n ** BigInt(power), -(2n ** BigInt(power))]));
  const floats = [0, Infinity, NaN, 0.5, ...powers.flatMap((power) => [0, 0.5, -0.5].map((half) => 2 ** power + half))];
  const sign = toBits(type, -0);
  const all =
    type[0] === "i"
      ? [...integers, 10n, -10n, 24n]
      : addNeighbours(floats.flatMap((value) => [toBits(type, value), toBits(type, value) | sign]));
  return [...new Set(all.map((bits) => BigInt.asIntN(64, bits)))];
}

/** Returns the index of the first of a million operand pairs for which two functions differ, or -1. */
const COMPARER = await assembleWat(`(module
  (import "" "expected" (func $expected (param i64 i64) (result i64)))
  (import "" "actual" (func $actual (param i64 i64) (result i64)))
  (import "" "operands" (memory 1))
  (func (export "firstDifference") (result i32) (local $at i32)
    (loop $again
      (if (i64.ne (call $expected (i64.load (local.get $at)) (i64.load offset=8 (local.get $at)))
                  (call $actual (i64.load (local.get $at)) (i64.load offset=8 (local.get $at))))
        (then (return (i32.shr_u (local.get $at) (i32.const 3)))))
      (br_if $again (i32.lt_u (local.tee $at (i32.add (local.get $at) (i32.const 8))) (i32.const 8000000))))
    (i32.const -1)))`);

/** Generates nonzero integers of every length and sign, or floats of which half are near the integer range. */
function generateOperands(type) {
  const random = new Random(5);
  const memory = new WebAssembly.Memory({ initial: 123 });
  const values = new BigInt64Array(memory.buffer);
  const view = new DataView(memory.buffer);
  for (let index = 0; index < values.length; index++) {
    const bits = BigInt.asIntN(64, random.nextU64());
    const generateScaledFloat = () =>
      (random.nextU32() + random.nextU32() / 2 ** 32 - 2 ** 31) * 2 ** random.nextIntegerBetween(-34, 34);
    values[index] = type[0] === "i" ? bits >> BigInt(random.nextIntegerBelow(64)) || 1n : bits;
    if (type[0] === "f" && random.nextBoolean(0.5))
      view[type === "f32" ? "setFloat32" : "setFloat64"](8 * index, generateScaledFloat(), true);
  }
  return memory;
}

const integers = generateOperands("i64");
const OPERANDS = { i32: integers, i64: integers, f32: generateOperands("f32"), f64: generateOperands("f64") };

for (const operation of OPERATIONS) {
  const [type, second] = operation.operands;
  const edges = getEdgeValues(type);

  test(`${operation.name} is exact on edge values and a million random ones`, async () => {
    const input = await assembleWat(`(module ${formatFunction(operation, formatParameters(operation), "f")})`);
    const expected = instantiateExports(input).f;
    const pairs = edges.flatMap((left) => (second ? edges : [0n]).map((right) => [left, right]));
    const results = pairs.map((pair) => getOutcome(() => expected(...pair)));
    for (const level of ["O0", "O3", "Oz"]) {
      const actual = instantiateExports(await lowerAllFeatures(input, level)).f;
      assert.equal(
        pairs.find((pair, index) => getOutcome(() => actual(...pair)) !== results[index]),
        undefined,
        level,
      );
      assert.equal(
        instantiateExports(COMPARER, { "": { expected, actual, operands: OPERANDS[type] } }).firstDifference(),
        -1,
        level,
      );
    }
  });

  test(`${operation.name} is exact with a constant operand`, async () => {
    const literals =
      type[0] === "f"
        ? ["0", "-0", "-1.5", "2.5", "nan", "-nan:0x1"]
        : edges.map((bits) => BigInt.asIntN(Number(type.slice(1)), bits));
    const functions = literals.flatMap((literal, index) =>
      operation.operands.map((_, operandIndex) =>
        formatFunction(
          operation,
          formatParameters(operation).with(operandIndex, `${type}.const ${literal}`),
          `${literal} ${operandIndex} ${index}`,
        ),
      ),
    );
    const input = await assembleWat(`(module ${functions.join("\n")})`);
    const expected = instantiateExports(input);
    for (const level of ["O0", "O3"]) {
      for (const [name, actual] of Object.entries(instantiateExports(await lowerAllFeatures(input, level)))) {
        const hasMismatch = (value) =>
          getOutcome(() => actual(value, value)) !== getOutcome(() => expected[name](value, value));
        assert.equal((second ? edges : [0n]).find(hasMismatch), undefined, `${level}: ${name}`);
      }
    }
  });
}

const SEGMENT = Array.from({ length: 140_000 }, (_, index) =>
  String.fromCharCode(97 + ((index * index + (index >> 7)) % 26)),
).join("");

for (const [to, from] of [
  ["i32", "i32"],
  ["i64", "i64"],
  ["i32", "i64"],
  ["i64", "i32"],
]) {
  test(`bulk operations are exact from an ${from} memory to an ${to} one`, async () => {
    const formatParameter = (type, index) => `local.get ${index} ${FROM_BITS[type]}`;
    const formatExport = (name, code) => `(func (export "${name}") (param i64 i64 i64) ${code})`;
    const input = await assembleWat(`(module
      (memory $to (export "memory") ${to} 1) (memory $from ${from} 1)
      (data $active (memory $from) (${from}.const 3) "${SEGMENT.slice(0, 300)}") (data $passive "${SEGMENT}")
      ${formatExport("init", `${formatParameter(to, 0)} ${formatParameter("i32", 1)} ${formatParameter("i32", 2)} memory.init $to $passive`)}
      ${formatExport("initActive", `${formatParameter(to, 0)} ${formatParameter("i32", 1)} ${formatParameter("i32", 2)} memory.init $to $active`)}
      ${formatExport("move", `${formatParameter(to, 0)} ${formatParameter(to, 1)} ${formatParameter(to, 2)} memory.copy $to $to`)}
      ${formatExport("copy", `${formatParameter(to, 0)} ${formatParameter(from, 1)} ${formatParameter(to === from ? to : "i32", 2)} memory.copy $to $from`)}
      ${formatExport("fill", `${formatParameter(to, 0)} ${formatParameter("i32", 1)} ${formatParameter(to, 2)} memory.fill $to`)}
      ${formatExport("drop", "data.drop $passive data.drop $active")})`);
    for (const level of ["O0", "Oz"]) {
      const instances = [instantiateExports(input), instantiateExports(await lowerAllFeatures(input, level))];
      const random = new Random(7);
      const pickNearbyValue = (...centres) => BigInt(random.pickItem(centres) + random.nextIntegerBetween(-12, 12));
      for (let round = 0; round < 5000; round++) {
        const name =
          round === 4500 ? "drop" : random.pickItem(["init", "init", "initActive", "move", "move", "copy", "fill"]);
        const source =
          name === "init"
            ? pickNearbyValue(12, 1024, 131_072, SEGMENT.length, random.nextIntegerBelow(SEGMENT.length))
            : pickNearbyValue(0, 12, 30, 65_524);
        const length = random.nextBoolean(0.1) ? 0n : pickNearbyValue(12, 12, 12, 40, 0, 2000, 2 ** 32);
        const args = [pickNearbyValue(0, 12, 30, 65_524, 65_536), random.nextBoolean(0.05) ? 0n : source, length];
        const [expected, actual] = instances.map((instance) => getOutcome(() => instance[name](...args)));
        assert.equal(actual, expected, `${level}: ${name}(${args})`);
        assert.equal(
          Buffer.compare(...instances.map((instance) => Buffer.from(instance.memory.buffer))),
          0,
          `${level}: ${name}(${args})`,
        );
      }
    }
  });
}
