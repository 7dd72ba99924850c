// Compares scalarized and constant-folded SIMD with the engine's.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import {
  assembleFields,
  assertEqual,
  assertTraps,
  instantiateWithHost,
  MEMORY,
  readWords,
} from "../support/harness.mjs";
import { Random } from "../support/random.mjs";
import { testLowering } from "./support.mjs";

const table = readFileSync(new URL("../../core/wasm/opcodes.def", import.meta.url), "utf8");
const rows = table.matchAll(/"(\S+)", 0xFD, \w+, (\w+), "(\w*):(\w?)", (\d), \w+, Simd\)/g);
const instructions = Array.from(rows, ([, name, immediate, params, result, alignment]) => ({
  name,
  immediate,
  params,
  result,
  alignment,
}));
assert.equal(instructions.length, 236);

const random = new Random(18);
const getValuesNearPowers = (...powers) =>
  powers.flatMap((power) => [-1, 0, 1].flatMap((step) => [2 ** power + step, -(2 ** power) + step]));
const floats = [
  0,
  -0,
  0.5,
  -0.5,
  1.5,
  2.5,
  -2.5,
  1e-45,
  5e-324,
  3.4e38,
  1e308,
  Infinity,
  -Infinity,
  Number.NaN,
  ...getValuesNearPowers(0, 23, 31, 32, 52),
];
const edges = [
  [Int8Array, getValuesNearPowers(0, 6, 7)],
  [Int16Array, getValuesNearPowers(0, 7, 8, 14, 15)],
  [Int32Array, getValuesNearPowers(0, 5, 15, 16, 24, 31)],
  [BigInt64Array, [...getValuesNearPowers(0, 6, 31, 32).map(BigInt), 2n ** 63n, 2n ** 63n - 1n]],
  [Float32Array, floats],
  [Float64Array, floats],
];

/** Generates three 16-byte operands: edge values of one lane type, or random bytes. */
function generateOperands(round) {
  const [Lanes, values] = edges[round % (edges.length + 1)] ?? [Uint8Array];
  return Buffer.from(
    Lanes.from({ length: 48 / Lanes.BYTES_PER_ELEMENT }, () =>
      values ? random.pickItem(values) : random.nextIntegerBelow(256),
    ).buffer,
  );
}

const types = { v: "v128", i: "i32", l: "i64", f: "f32", d: "f64" };
const formatLoad = (letter, operandIndex) => `(${types[letter]}.load (i32.const ${16 * operandIndex}))`;
const createConstantFormatter = (bytes) => (letter, operandIndex) => {
  const [low, high] = [0, 8].map((half) => bytes.readBigInt64LE(16 * operandIndex + half));
  if (letter === "v") return `(v128.const i64x2 ${low} ${high})`;
  const [narrow, wide] = [`(i32.const ${BigInt.asIntN(32, low)})`, `(i64.const ${low})`];
  return { i: narrow, l: wide, f: `(f32.reinterpret_i32 ${narrow})`, d: `(f64.reinterpret_i64 ${wide})` }[letter];
};

function generateImmediates({ name, immediate, alignment }) {
  const generateBytes = (bound) => Array.from({ length: 16 }, () => random.nextIntegerBelow(bound)).join(" ");
  if (immediate === "V128") return name === "v128.const" ? `i8x16 ${generateBytes(256)}` : generateBytes(32);
  if (immediate === "Lane") return random.nextIntegerBelow(Number(/x(\d+)/.exec(name)[1]));
  return { Access: "offset=3", AccessAndLane: `offset=3 ${random.nextIntegerBelow(16 >> alignment)}` }[immediate] ?? "";
}

/** Formats a function that stores the result of `instruction` at address 48. */
function formatFunction(instruction, id, formatOperand) {
  const { name, immediate, params, result } = instruction;
  const args = [...params].map(formatOperand);
  if (immediate.startsWith("Access")) args[0] = `(i32.const ${result ? 2 : 45})`;
  const code = `(${name} ${generateImmediates(instruction)} ${args.join(" ")})`;
  return `(func (export "${id}") ${result ? `(${types[result]}.store (i32.const 48) ${code})` : code})`;
}

/**
 * Returns the outcome of the export `id` for the operands in `bytes`. Float lanes are returned as numbers, because
 * arithmetic may produce any NaN.
 */
function getOutcome(exports, name, id, bytes) {
  const memory = Buffer.from(exports.memory.buffer, 0, 64).fill(0xaa);
  memory.set(bytes);
  exports[id]();
  const [, bits] =
    /^f(32|64)x\d\.(add|sub|mul|div|sqrt|min|max|ceil|floor|trunc|nearest|promote|demote)/.exec(name) ?? [];
  return bits
    ? [...new (bits === "32" ? Float32Array : Float64Array)(memory.buffer.slice(48, 64))]
    : memory.toString("hex");
}

/** Creates a check of `cases`, each of which has an instruction name, an export, and the operands for the call. */
const createComparison =
  (cases) =>
  ({ start, input }) => {
    const [actual, expected] = [start(), instantiateWithHost(input)];
    const mismatches = new Map();
    for (const [name, id, bytes] of cases) {
      const [actualResult, expectedResult] = [actual, expected].map((exports) => getOutcome(exports, name, id, bytes));
      if (!isDeepStrictEqual(actualResult, expectedResult))
        mismatches.set(name, `of ${bytes.toString("hex")} returns ${actualResult}; expected ${expectedResult}`);
    }
    assertEqual(mismatches, new Map());
  };

const samples = Array.from({ length: 280 }, (_, round) => generateOperands(round));
testLowering(
  "each instruction produces the same lanes as the engine",
  ["simd"],
  MEMORY + instructions.map((instruction) => formatFunction(instruction, instruction.name, formatLoad)).join(""),
  createComparison(instructions.flatMap(({ name }) => samples.map((bytes) => [name, name, bytes]))),
);

const constants = instructions.flatMap((instruction) =>
  Array.from({ length: edges.length + 1 }, (_, round) => [
    instruction,
    `${instruction.name} ${round}`,
    generateOperands(round),
  ]),
);
for (const lower of [["simd"], []])
  testLowering(
    `each instruction folds to the engine's lanes, ${lower.length > 0 ? "as scalars" : "as a vector"}`,
    lower,
    MEMORY +
      constants
        .map(([instruction, id, bytes]) => formatFunction(instruction, id, createConstantFormatter(bytes)))
        .join(""),
    createComparison(constants.map(([{ name }, id, bytes]) => [name, id, bytes])),
  );

testLowering(
  "an access that is partly out of bounds traps, and writes nothing",
  ["simd"],
  `${MEMORY}
  (func (export "store") (param i32) (v128.store (local.get 0) (i8x16.splat (i32.const 7))))
  (func (export "far") (param i32) (v128.store offset=0xfffffff8 (local.get 0) (i32x4.splat (i32.const 7))))
  (func (export "first") (param i32) (result i32) (i32x4.extract_lane 0 (v128.load (local.get 0))))`,
  ({ start }) => {
    const { store, far, first, memory } = start();
    for (const address of [65521, 65528, 65535, -1, -8, -15])
      for (const action of [store, first]) assertTraps(() => action(address));
    for (const address of [0, 8]) assertTraps(() => far(address));
    assert.ok(new Uint8Array(memory.buffer).every((byte) => byte === 0));
    store(65520);
    assertEqual(first(65520), 0x07070707);
  },
);

const STEPS = "(v128.const i32x4 1 2 3 4)";

testLowering(
  "vectors pass through calls, globals, selects, loops and handlers",
  ["simd"],
  `${MEMORY} (tag $thrown) (global $sum (mut v128) ${STEPS}) (table funcref (elem $swap))
  (func $swap (param v128 i32 v128) (result v128 i32 v128) (local.get 2) (local.get 1) (local.get 0))
  (func $check (param i32) (if (local.get 0) (then (throw $thrown))))
  (func (export "calls") (param i32) (local $last v128)
    (i32.const 0)
    (call $swap ${STEPS} (local.get 0) (i32x4.splat (local.get 0)))
    (call_indirect (param v128 i32 v128) (result v128 i32 v128) (i32.const 0))
    (local.set $last) (i32x4.shl) (local.get $last) (i32x4.sub) (v128.store))
  (func (export "global") (global.set $sum (i32x4.add (global.get $sum) ${STEPS})) (v128.store (i32.const 0) (global.get $sum)))
  (func (export "select") (param i32) (v128.store (i32.const 0) (select ${STEPS} (i8x16.splat (i32.const 1)) (local.get 0))))
  (func (export "loop") (param $n i32) (local $a v128) (local $b v128)
    (local.set $b ${STEPS})
    (loop $again
      (local.get $b) (local.set $b (i16x8.add (local.get $a) (local.get $b))) (local.set $a)
      (br_if $again (local.tee $n (i32.sub (local.get $n) (i32.const 1)))))
    (v128.store (i32.const 0) (local.get $a)))
  (func (export "handler") (param i32) (local $v v128)
    try
      (local.set $v ${STEPS}) (call $check (local.get 0)) (local.set $v (i64x2.splat (i64.const 9))) (call $check (i32.const 1))
    catch $thrown
      (v128.store (i32.const 0) (local.get $v))
    end)`,
  ({ start }) => {
    const exports = start();
    const callAndReadResult = (name, argument) => exports[name](argument) ?? readWords(exports.memory, 4);
    assertEqual(callAndReadResult("calls", 2), [2, 6, 10, 14]);
    assertEqual(
      [callAndReadResult("global"), callAndReadResult("global")],
      [
        [2, 4, 6, 8],
        [3, 6, 9, 12],
      ],
    );
    assertEqual(
      [callAndReadResult("select", 1), callAndReadResult("select", 0)],
      [[1, 2, 3, 4], Array(4).fill(0x01010101)],
    );
    assertEqual(callAndReadResult("loop", 10), [55, 110, 165, 220]);
    assertEqual(
      [callAndReadResult("handler", 1), callAndReadResult("handler", 0)],
      [
        [1, 2, 3, 4],
        [9, 0, 9, 0],
      ],
    );
  },
);

testLowering(
  "an export and an import keep their vectors, and are reported",
  ["simd"],
  `(import "host" "twice" (func $twice (param v128) (result v128)))
  (func (export "f") (param v128) (result v128) (i32x4.add (call $twice (local.get 0)) ${STEPS}))`,
  async ({ start, report }) => {
    const { twice } = instantiateWithHost(
      await assembleFields(
        '(func (export "twice") (param v128) (result v128) (i32x4.add (local.get 0) (local.get 0)))',
      ),
    );
    const caller = await assembleFields(`(import "host" "f" (func $f (param v128) (result v128))) ${MEMORY}
      (func (export "run") (v128.store (i32.const 0) (call $f ${STEPS})))`);
    const { run, memory } = instantiateWithHost(caller, start({ twice }));
    run();
    assertEqual(readWords(memory, 4), [3, 6, 9, 12]);
    assert.match(report.warnings.join("\n"), /^simd stays in function/m);
  },
  { remains: true },
);

testLowering(
  "an indirect call still distinguishes a vector from two i64",
  ["simd"],
  `(table funcref (elem $vector $halves))
  (func $vector (param v128) (result i32) (i32.const 1))
  (func $halves (param i64 i64) (result i32) (i32.const 2))
  (func (export "vector") (param i32) (result i32) (call_indirect (param v128) (result i32) ${STEPS} (local.get 0)))
  (func (export "halves") (param i32) (result i32)
    (call_indirect (param i64 i64) (result i32) (i64.const 0) (i64.const 0) (local.get 0)))`,
  ({ start }) => {
    const { vector, halves } = start();
    assertEqual([vector(0), halves(1)], [1, 2]);
    assertTraps(() => vector(1));
    assertTraps(() => halves(0));
  },
);

testLowering(
  "relaxed SIMD produces the result that all engines agree on",
  ["relaxed-simd"],
  `${MEMORY} (func (export "f") (param $x i32)
    (v128.store (i32.const 0) (i32x4.relaxed_trunc_f32x4_s (f32x4.relaxed_nmadd
      (f32x4.convert_i32x4_s (i32x4.splat (local.get $x))) (v128.const f32x4 1 2 3 4) (v128.const f32x4 9 9 9 9))))
    (v128.store (i32.const 16) (i32x4.relaxed_dot_i8x16_i7x16_add_s
      (i8x16.neg (i8x16.splat (local.get $x))) (v128.const i8x16 1 2 3 4 5 6 7 8 0 0 0 0 127 0 0 0) ${STEPS})))`,
  ({ start }) => {
    const { f, memory } = start();
    f(3);
    assertEqual(readWords(memory, 8), [6, 3, 0, -3, -29, -76, 3, -377]);
  },
);
