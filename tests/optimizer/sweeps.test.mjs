// Some miscompilations require one specific constant and one specific argument, which random test cases rarely combine.
// Each test generates a function for every combination of code fragments, and calls it with every combination of
// arguments.
import assert from "node:assert/strict";
import { test } from "node:test";
import { expandBraces } from "../support/fuzzer/generator/vectors.mjs";
import { assembleFields, forEachOutput, generateLines, instantiateWithHost } from "../support/harness.mjs";

/** Maps `mapItems` over the Cartesian product of `lists`. */
function mapCombinations(lists, mapItems = (...items) => items) {
  const choices = lists.reduce((heads, list) => heads.flatMap((head) => list.map((item) => [...head, item])), [[]]);
  return choices.map((items) => mapItems(...items));
}

function getOutcome(call) {
  try {
    return call();
  } catch (error) {
    if (error instanceof WebAssembly.RuntimeError) return "a trap";
    throw error;
  }
}

/** Tests that each of `bodies`, with parameters `$x` and `$y` and a result of `type`, behaves as in the input. */
function testCombinations(name, { type = "i32", fields = "", bodies, xs, ys = xs, policy }) {
  test(name, async () => {
    const head = `(param $x ${type}) (param $y ${type}) (result ${type})
      (local $v i32) (local $outer i32) (local $inner i32)`;
    const functions = bodies.map((body, index) => `(func (export "${index}") ${head} ${body})`);
    const calls = mapCombinations([xs, ys]);
    let expected;
    const checkOutput = (bytes) => {
      const exports = instantiateWithHost(bytes);
      const outcomes = bodies.map((_, index) => calls.map(([x, y]) => getOutcome(() => exports[index](x, y))));
      expected ??= outcomes;
      for (const [index, row] of outcomes.entries()) {
        const callIndex = row.findIndex((outcome, call) => outcome !== expected[index][call]);
        if (callIndex >= 0)
          assert.fail(
            `${bodies[index]} of ${calls[callIndex]} returns ${row[callIndex]}; expected ${expected[index][callIndex]}`,
          );
      }
    };
    await forEachOutput(await assembleFields(`${fields} ${functions.join("\n")}`), checkOutput, policy);
  });
}

// Capturing the stack traces of the many traps would dominate the run time.
Error.stackTraceLimit = 0;

const [X, Y] = ["(local.get $x)", "(local.get $y)"];
const formatI32 = (value) => `(i32.const ${value})`;

for (const [type, width] of Object.entries({ i32: 32n, i64: 64n })) {
  const minValue = -(1n << (width - 1n));
  const toValues = (...list) => list.map(type === "i32" ? Number : BigInt);
  const formatConstants = (...list) => list.map((value) => `(${type}.const ${value})`);
  const formatOp = (name, ...operands) => `(${type}.${name} ${operands.join(" ")})`;
  const binary = expandBraces("add sub mul and or xor shl shr_{s,u} rot{l,r}");
  const divisions = expandBraces("{div,rem}_{s,u}");
  const xs = toValues(0, 1, -1, 0x80, 0xffff, minValue, -minValue - 1n);

  const results = [
    ...mapCombinations([binary, [X], [Y, ...formatConstants(1, 8, width - 1n, -256)]], formatOp),
    ...mapCombinations([expandBraces("clz ctz popcnt extend{8,16}_s"), [X]], formatOp),
  ];
  testCombinations(`${type}: the demanded bits of a result are preserved`, {
    type,
    bodies: [
      ...mapCombinations([["and"], results, formatConstants(31, 32, 0xff00, minValue)], formatOp),
      ...mapCombinations([["shl", "shr_s", "shr_u"], results, formatConstants(8, width - 1n)], formatOp),
      ...mapCombinations([results], (result) =>
        formatOp("and", formatOp("shr_s", result, ...formatConstants(8)), ...formatConstants(minValue + 1n)),
      ),
    ],
    xs,
    ys: toValues(1, 33, -1),
  });

  const operands = mapCombinations([expandBraces("and or add xor"), [Y], formatConstants(1, 31, 32, 63, -2)], formatOp);
  testCombinations(`${type}: the demanded bits of an operator's second operand are preserved`, {
    type,
    bodies: mapCombinations([[...binary, ...divisions], [X], operands], formatOp),
    xs,
    ys: toValues(0, 1, 31, 32, -1),
  });

  testCombinations(`${type}: an unused division traps exactly when a used one would`, {
    type,
    bodies: mapCombinations(
      [
        divisions,
        [X, formatOp("or", X, ...formatConstants(1)), ...formatConstants(minValue)],
        [Y, ...operands, ...formatConstants(0, -1)],
      ],
      (...parts) => `(drop ${formatOp(...parts)}) ${X}`,
    ),
    xs: toValues(1, minValue),
    ys: toValues(0, 1, -1),
  });

  const bounds = [1n << (width - 8n), -minValue].flatMap((power) => [power - 1n, power, power + 1n]);
  testCombinations(`${type}: a value range that overflows an operator by one is discarded`, {
    type,
    bodies: mapCombinations(
      [bounds, binary, formatConstants(1, 2, 8, 256, -minValue - 1n)],
      (bound, name, constant) =>
        `(if ${formatOp("le_u", X, ...formatConstants(bound))} (then (return ${formatOp(name, X, constant)}))) ${Y}`,
    ),
    xs: toValues(0, 1, 0x55, ...bounds),
    ys: toValues(7),
  });
}

/** Returns integers at and next to the midpoints between two floats, where double rounding is incorrect. */
const getNearTies = (width) =>
  mapCombinations([[width - 2n, width - 1n], [24n, 53n].filter((digits) => digits < width), [1n, 3n], [-1n, 0n, 1n]])
    .map(([top, digits, halves, step]) => (1n << top) + (halves << (top - digits)) + step)
    .flatMap((value) => [value, BigInt.asIntN(Number(width), -value)]);

const FLOATS = expandBraces("{,-}{0,0.5,1.5,2.5,0x1p-149,0x1.000001p0,0x1.000003p0,0x1p31,0x1p32,0x1p63,0x1p64,inf}");
const EDGES = { i32: getNearTies(32n), i64: getNearTies(64n), f32: FLOATS, f64: FLOATS };
const TO_BITS = {
  i32: "i64.extend_i32_u",
  i64: "",
  f32: "i32.reinterpret_f32 i64.extend_i32_u",
  f64: "i64.reinterpret_f64",
};

testCombinations("a constant is converted and rounded as the engine does it", {
  type: "i64",
  bodies: expandBraces(
    "f{32,64}.convert_i{32,64}_{s,u} i{32,64}.trunc{,_sat}_f{32,64}_{s,u} f32.demote_f64 f64.promote_f32 " +
      "f{32,64}.{ceil,floor,trunc,nearest}",
  ).flatMap((name) => {
    const types = name.match(/[if]\d\d/g);
    return EDGES[types.at(-1)].map((value) => `${types.at(-1)}.const ${value} ${name} ${TO_BITS[types[0]]}`);
  }),
  xs: [0n],
});

const LOADS = expandBraces("i32.load{,8_s,8_u,16_s,16_u} i64.load{,8_s,8_u,16_s,16_u,32_s,32_u}");
const RESIZES = {
  i32: expandBraces("i32.extend{8,16}_s i64.extend_i32_{s,u}"),
  i64: expandBraces("i64.extend{8,16,32}_s i32.wrap_i64"),
};

testCombinations("a load that is converted keeps its width and its sign", {
  type: "i64",
  fields: `(memory 1) (data ${formatI32(0)} "${String.raw`\81`.repeat(8)}${String.raw`\7e`.repeat(8)}")`,
  bodies: LOADS.flatMap((load) =>
    RESIZES[load.slice(0, 3)].map((resize) => {
      const value = `(${resize} (${load} (i32.wrap_i64 ${X})))`;
      return resize.startsWith("i64") ? value : `(i64.extend_i32_u (i32.rotl ${value} ${formatI32(1)}))`;
    }),
  ),
  xs: [0n, 8n, 65532n],
  ys: [0n],
});

const COMPARISONS = expandBraces("eq ne {lt,gt,le,ge}_{s,u}");
const SMALL = [-(2 ** 31), -1, 0, 1, 2, 3, 4, 2 ** 31 - 1];

/** Branches that run `taken` or `other`, depending on `$x`. */
const BRANCHES = [
  ...COMPARISONS.map(
    (name) => (taken, other) => `(if (result i32) (i32.${name} ${X} ${formatI32(2)}) (then ${taken}) (else ${other}))`,
  ),
  ...expandBraces("{0,1}{0,1}{0,1}{0,1}").map(
    (labels) => (taken, other) => `(block (block (br_table ${[...labels].join(" ")} ${X})) (return ${taken})) ${other}`,
  ),
];

testCombinations("a branch implies only what follows from its condition", {
  bodies: mapCombinations([BRANCHES, COMPARISONS, [1, 2, 3]], (branch, name, bound) => {
    const test = `(i32.${name} ${X} ${formatI32(bound)})`;
    return branch(test, `(i32.add ${test} ${formatI32(2)})`);
  }),
  xs: SMALL,
  ys: [0],
});

testCombinations("a branch folds a later one only if it determines the value", {
  fields: `(global $sink (export "sink") (mut i32) ${formatI32(0)})`,
  bodies: mapCombinations(
    [expandBraces("{0,1,2}{0,1,2}{0,1,2}{0,1,2}"), [X, `(i32.eqz ${X})`, `(i32.eq ${X} ${formatI32(1)})`]],
    (labels, test) => {
      const formatAdd = (value) => `(global.set $sink (i32.add (global.get $sink) ${formatI32(value)}))`;
      return `(block (block (block (br_table ${[...labels].join(" ")} ${X})) ${formatAdd(1)}) ${formatAdd(10)})
      (if ${test} (then ${formatAdd(100)})) (global.get $sink)`;
    },
  ),
  xs: [0, 1, 2, 3],
  ys: [0],
});

const formatConditions = (value) => [
  value,
  `(i32.eqz ${value})`,
  `(i32.and ${value} ${formatI32(6)})`,
  `(i32.gt_u ${value} ${formatI32(1)})`,
];

testCombinations("two conditions are combined as booleans, not bitwise", {
  fields: `(global $sink (export "sink") (mut i32) ${formatI32(0)})`,
  bodies: mapCombinations([formatConditions(X), formatConditions(Y)], (first, second) => {
    const taken = `(global.set $sink ${X}) (return ${formatI32(-1)})`;
    return [
      `(if ${first} (then (if ${second} (then ${taken})))) ${X}`,
      `(block (br_if 0 ${first}) (br_if 0 ${second}) ${taken}) ${X}`,
    ];
  }).flat(),
  xs: [0, 1, 2, 4],
});

/** Instructions that may trap. Some have trap conditions that imply the trap condition of another entry. */
const TRAPPING_INSTRUCTIONS = [
  `(i32.div_u ${formatI32(1000000)} ${X})`,
  `(i32.rem_s ${Y} ${X})`,
  ...mapCombinations(
    [
      ["$large", "$small"],
      ["load8_u", "load", "load offset=4"],
    ],
    (memory, access) => `(i32.${access.replace(/ |$/, ` ${memory} `)} ${X})`,
  ),
];
const MEMORIES = "(memory $large 2) (memory $small 1)";
const NEAR_ENDS = [0, 1, 3, -1, ...[1, 2].flatMap((pages) => [8, 7, 4, 3, 1, 0].map((gap) => pages * 65536 - gap))];

testCombinations("an instruction that did not trap makes only the checks that it subsumes redundant", {
  fields: MEMORIES,
  bodies: mapCombinations(
    [TRAPPING_INSTRUCTIONS, TRAPPING_INSTRUCTIONS],
    (first, second) => `${first} (drop ${second})`,
  ),
  xs: NEAR_ENDS,
  ys: [7],
});

testCombinations("code that cannot trap in one arm may still trap in the other", {
  fields: `${MEMORIES} (global $sink (export "sink") (mut i32) ${formatI32(0)})`,
  bodies: mapCombinations([BRANCHES.slice(0, COMPARISONS.length), TRAPPING_INSTRUCTIONS], (branch, instruction) => {
    const arms = [`(global.set $sink ${instruction}) ${X}`, `(drop ${instruction}) ${Y}`];
    return [branch(...arms), branch(...arms.toReversed())];
  }).flat(),
  xs: NEAR_ENDS,
  ys: [7],
});

/** Constructs that run `code` for some or all values of `$y`. `round` is a local for a loop counter. */
const NESTINGS = [
  (code) => code,
  (code) => `(if ${Y} (then ${code}))`,
  (code) => `(block (br_if 0 ${Y}) ${code})`,
  (code, round) => `(loop ${code} (br_if 0 (local.tee ${round} (i32.eqz (local.get ${round})))))`,
  (code) => `(block (try_table (catch_all 0) ${code} (call $throwIf ${Y})))`,
];

/** For each kind of location: an expression that reads it, and a function that formats a write of `value`. */
const LOCATIONS = [
  [`(i32.load ${formatI32(0)})`, (value) => `(i32.store ${formatI32(0)} ${value})`],
  [`(i32.load ${formatI32(0)})`, (value) => `(memory.fill ${formatI32(0)} ${value} ${formatI32(3)})`],
  ["(global.get $global)", (value) => `(global.set $global ${value})`],
  ["(struct.get $box 0 (global.get $box))", (value) => `(struct.set $box 0 (global.get $box) ${value})`],
];

const THROWER = "(tag $tag) (func $throwIf (param i32) (if (local.get 0) (then (throw $tag))))";
const STORAGE = `(memory 1) (global $global (mut i32) ${formatI32(0)})
  (type $box (struct (field (mut i32)))) (global $box (ref $box) (struct.new_default $box))`;

testCombinations("a read sees a write, however the two are nested", {
  fields: `${STORAGE} ${THROWER}`,
  bodies: mapCombinations([LOCATIONS, NESTINGS, NESTINGS], ([read, write], outer, inner) => {
    const accumulate = `(local.set $v (i32.add (i32.mul (local.get $v) ${formatI32(31)}) ${read}))`;
    return `${write(formatI32(9))} ${outer(`${accumulate} ${inner(write(X), "$inner")}`, "$outer")} ${accumulate} (local.get $v)`;
  }),
  xs: [1],
  ys: [0, 1],
});

// The search for the store that reaches a load stops after 32 non-aliasing stores.
testCombinations("a read sees a write, however many others lie between them", {
  fields: `${STORAGE} ${THROWER} ${generateLines(40, (index) => `(global $g${index} (export "g${index}") (mut i32) ${formatI32(0)})`)}`,
  bodies: mapCombinations([LOCATIONS, NESTINGS, [31, 32, 33, 40]], ([read, write], nest, count) => {
    const others = generateLines(count, (index) => `(global.set $g${index} ${X})`);
    return `${write(formatI32(9))} ${nest(`${write(X)} ${others}`, "$inner")} ${read}`;
  }),
  xs: [1],
  ys: [0, 1],
});

testCombinations("an object is allocated once, however its use is nested", {
  fields: `${STORAGE} ${THROWER} (type $list (array i32)) (global $last (mut eqref) (ref.null eq))`,
  bodies: mapCombinations(
    [[`(struct.new $box ${X})`, "(struct.new_default $box)", `(array.new_fixed $list 1 ${X})`], NESTINGS, NESTINGS],
    (allocation, outer, inner) => {
      const use = `(local.set $v (i32.add (local.get $v) (ref.eq (global.get $last) (local.get $object))))
        (global.set $last (local.get $object))`;
      return `(local $object eqref) (local.set $object ${allocation}) ${outer(inner(use, "$inner"), "$outer")} (local.get $v)`;
    },
  ),
  xs: [1],
  ys: [0, 1],
});

/** Returns code that appends `digit` to the trace in `$v`. */
const formatTraceDigit = (digit) =>
  `(local.set $v (i32.add (i32.mul (local.get $v) ${formatI32(10)}) ${formatI32(digit)}))`;

/** Returns the clauses that can terminate a `try` that is nested in `depth` enclosing `try` blocks. */
const getTryEndings = (depth) => [
  `catch_all ${formatTraceDigit(depth)} end`,
  `catch $other ${formatTraceDigit(depth)} end`,
  "catch_all rethrow 0 end",
  `catch $tag ${formatTraceDigit(depth)} rethrow 0 end`,
  ...Array.from({ length: depth }, (_, label) => `delegate ${label}`),
];

testCombinations("an exception takes the same path through any three nested tries", {
  fields: `${THROWER} (tag $other)`,
  bodies: mapCombinations(
    [3, 2, 1].map(getTryEndings),
    (...endings) => `try try try try (call $throwIf ${X}) ${endings.join(` (call $throwIf ${Y}) `)}
      catch_all ${formatTraceDigit(9)} end (local.get $v)`,
  ),
  xs: [0, 1],
});

/** Branches that pass `$ref` to a label if it is an i31. */
const REFERENCE_BRANCHES = [
  (label) => `(br_on_non_null ${label} (local.get $ref))`,
  (label) => `(drop (br_on_cast ${label} i31ref (ref i31) (local.get $ref)))`,
  (label) => `(drop (br_on_cast ${label} anyref (ref i31) (local.get $any)))`,
  (label) => `(drop (br_on_cast_fail ${label} i31ref nullref (local.get $ref)))`,
  (label) => `(block (br ${label} (br_on_null 0 (local.get $ref))))`,
];

testCombinations("a branch on a reference reaches its own label", {
  fields: `(table $refs 2 i31ref) (elem (table $refs) ${formatI32(1)} i31ref (ref.i31 ${formatI32(5)}))
    (table $anys 2 anyref) (elem (table $anys) ${formatI32(1)} anyref (ref.i31 ${formatI32(6)}))`,
  bodies: mapCombinations(
    [REFERENCE_BRANCHES, REFERENCE_BRANCHES, ["$near", "$far"], ["$near", "$far"]],
    (first, second, ...labels) => {
      const formatLoads = (index) =>
        `(local.set $ref (table.get $refs ${index})) (local.set $any (table.get $anys ${index}))`;
      return `(local $ref i31ref) (local $any anyref)
      (block $far (result (ref i31))
        (block $near (result (ref i31))
          ${formatLoads(X)} ${first(labels[0])} ${formatLoads(Y)} ${second(labels[1])}
          (br_if $far (ref.i31 ${formatI32(7)}) (i32.eq ${X} ${Y})) (drop) (ref.i31 ${formatI32(8)}))
        (ref.i31 (i32.mul (i31.get_u) ${formatI32(10)})))
      (i31.get_u)`;
    },
  ),
  xs: [0, 1],
});

const TABLE_WRITES = [
  (table) => `(table.set ${table} ${X} (ref.func $new))`,
  (table) => `(table.fill ${table} ${X} (ref.func $new) ${formatI32(1)})`,
  (table) => `(table.copy ${table} $source ${X} ${formatI32(0)} ${formatI32(1)})`,
  (table) => `(table.init ${table} $segment ${X} ${formatI32(0)} ${formatI32(1)})`,
];

testCombinations("a call through a private table sees each kind of write to it", {
  fields: `(func $old (result i32) ${formatI32(1)}) (func $new (result i32) ${formatI32(2)}) (elem $segment func $new)
    (table $source funcref (elem $new))
    ${TABLE_WRITES.map((_, index) => `(table $t${index} funcref (elem $old $old))`).join(" ")}`,
  bodies: TABLE_WRITES.map(
    (write, index) => `${write(`$t${index}`)} (call_indirect $t${index} (result i32) ${formatI32(0)})`,
  ),
  xs: [1, 0],
  ys: [0],
});

testCombinations("a slot of a frame keeps the bytes that a narrower store does not overwrite", {
  type: "i64",
  fields: `(memory 1) (global $__stack_pointer (mut i32) ${formatI32(1024)})`,
  policy: { privateStack: true },
  bodies: mapCombinations([LOADS, expandBraces("store store8 store16"), [0, 1]], (load, store, offset) => {
    const type = load.slice(0, 3);
    const formatWrap = (value) => (type === "i32" ? `(i32.wrap_i64 ${value})` : value);
    return `(local.set $v (i32.sub (global.get $__stack_pointer) ${formatI32(16)}))
      (${type}.store (local.get $v) ${formatWrap(X)}) (${type}.${store} offset=${offset} (local.get $v) ${formatWrap(Y)})
      (${load} (local.get $v)) ${TO_BITS[type]}`;
  }),
  xs: [0x0102030405060708n, -2n],
});

const CONSTANT_PAIRS = mapCombinations([0, 1].map(() => [1001, 1002, 1003].map(formatI32)));

// Each pair of bodies has a unique structure, and is long enough to be merged.
testCombinations("functions that share a body keep their own constants, whichever of them are equal", {
  policy: { disable: ["size-guard", "outline"] },
  bodies: mapCombinations([CONSTANT_PAIRS, CONSTANT_PAIRS]).flatMap((pairs, shape) => {
    const mixing = generateLines(12, (bit) => `${X} i32.${(shape >> bit) & 1 ? "add" : "xor"} ${Y} i32.rotl`);
    return pairs.map(([first, second]) => `(i32.mul ${X} ${first}) ${mixing} ${second} i32.mul`);
  }),
  xs: [12345],
  ys: [7],
});
