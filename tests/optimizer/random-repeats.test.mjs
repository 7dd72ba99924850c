// The fuzzer's modules are too small to contain much repetition. The modules generated here consist of nested code
// fragments, so that outlining finds nested repeated sequences, and functions differ only in their constants.
import assert from "node:assert/strict";
import { test } from "node:test";
import { optimize } from "../../npm/dist/index.js";
import { assembleFields, assertEqual, instantiateWithHost } from "../support/harness.mjs";
import { Random } from "../support/random.mjs";

const SEED_COUNT = Number(process.env.REPEAT_SEEDS ?? 150);
const LOCAL_COUNT = 8;
const TRIES = [
  (body) => body,
  (body, handler) => `try ${body} catch_all ${handler} end`,
  (body, handler) => `block block try_table (catch_all 0) ${body} end br 1 end ${handler} end`,
];

/**
 * A fragment is a function from a `substitution` to WAT. `substitution.shift` rotates the local indices, and
 * `substitution.variant` may alter the constants.
 */
class FragmentPool {
  #fragments = [];

  constructor(random) {
    this.random = random;
    this.wrapInTry = random.pickItem(TRIES);
    for (let remaining = random.nextIntegerBetween(4, 14); remaining > 0; remaining--)
      this.#fragments.push(this.#makeCompoundFragment());
  }

  pickFragment() {
    return this.random.pickItem(this.#fragments);
  }

  #makeLocal() {
    const slot = this.random.nextIntegerBelow(LOCAL_COUNT);
    return (substitution) => `$v${(slot + substitution.shift) % LOCAL_COUNT}`;
  }

  #makeValue(depth = 2) {
    const { random } = this;
    const [local, number, varies] = [this.#makeLocal(), random.nextU32() | 0, random.nextBoolean(0.15)];
    if (depth === 0 || random.nextBoolean(0.2))
      return random.nextBoolean(0.4)
        ? (substitution) => `(local.get ${local(substitution)})`
        : (substitution) => `(i32.const ${varies ? number ^ substitution.variant : number})`;
    const [left, right, op] = [
      this.#makeValue(depth - 1),
      this.#makeValue(depth - 1),
      random.pickItem(["add", "xor", "rotl"]),
    ];
    return random.pickItem([
      (substitution) => `(i32.${op} ${left(substitution)} ${right(substitution)})`,
      (substitution) => `(call $nextValue (i32.${op} ${left(substitution)} ${right(substitution)}))`,
      (substitution) => `(local.tee ${local(substitution)} (call $nextValue ${left(substitution)}))`,
      (substitution) =>
        `(i32.wrap_i64 (local.tee $wide (i64.mul (local.get $wide) (i64.extend_i32_u ${left(substitution)}))))`,
    ]);
  }

  #makePart() {
    const [local, value, shift] = [this.#makeLocal(), this.#makeValue(), this.random.pickItem([0, 0, 1, 3])];
    const fragment = this.random.nextBoolean(0.45) && this.pickFragment();
    if (fragment)
      return (substitution) =>
        substitution.depth > 2
          ? ""
          : fragment({ ...substitution, shift: substitution.shift + shift, depth: substitution.depth + 1 });
    return (substitution) => `(local.set ${local(substitution)} ${value(substitution)})`;
  }

  #makeCompoundFragment() {
    const [first, second, third] = [this.#makePart(), this.#makePart(), this.#makePart()];
    const condition = this.#makeValue(1);
    const formatOddTest = (substitution) => `(i32.and ${condition(substitution)} (i32.const 1))`;
    return this.random.pickItem([
      (substitution) => `${first(substitution)} ${second(substitution)}`,
      (substitution) => `${first(substitution)} ${second(substitution)} ${third(substitution)}`,
      (substitution) =>
        `(if ${formatOddTest(substitution)} (then ${first(substitution)}) (else ${second(substitution)})) ${third(substitution)}`,
      (substitution) =>
        `${first(substitution)} (block ${second(substitution)} (br_if 0 ${formatOddTest(substitution)}) ${third(substitution)})`,
      (substitution) =>
        `${first(substitution)} (block (block (block (br_table 0 1 2 (i32.and ${condition(substitution)} (i32.const 3))))
          ${second(substitution)} (br 1)) ${third(substitution)})`,
      (substitution) => `(loop ${first(substitution)} ${second(substitution)} (br_if 0 (call $shouldRepeat)))`,
      (substitution) =>
        `${this.wrapInTry(`${first(substitution)} (call $mayThrow) ${second(substitution)}`, third(substitution))}`,
    ]);
  }
}

/**
 * Returns a function from a `variant` number to a body. A `return` between two fragments splits the repeated sequence.
 */
function generateBody(random, fragments) {
  const formatExit = (value) =>
    `(if (i32.eq (local.get $v0) (i32.const ${value})) (then (return (i32.const ${value}))))`;
  const steps = random.generateList(2, 6, () => ({
    fragment: fragments.pickFragment(),
    shift: random.pickItem([0, 0, random.nextIntegerBelow(LOCAL_COUNT)]),
    after: random.nextBoolean(0.4) ? formatExit(random.nextIntegerBelow(99)) : "",
  }));
  const needed = random.pickSubset([...Array(LOCAL_COUNT).keys()], 0.7);
  return (variant) => `(local $wide i64) (local.set $wide (i64.const 3))
    ${steps.map(({ fragment, shift, after }) => `${fragment({ shift, variant, depth: 0 })} ${after}`).join("\n")}
    (i32.const 1) ${needed.map((local) => `(call $nextValue (i32.add (local.get $v${local})))`).join(" ")}`;
}

function generateModule(random) {
  const fragments = new FragmentPool(random);
  const params = Array.from({ length: LOCAL_COUNT }, (_, local) => `(param $v${local} i32)`).join(" ");
  const bodies = random.generateList(30, 60, () => generateBody(random, fragments));
  const functions = [...bodies, ...random.pickSubset(bodies, 0.2)].map(
    (body, index) => `(func (export "f${index}") ${params} (result i32) ${body(index)})`,
  );
  return `(import "host" "nextValue" (func $nextValue (param i32) (result i32)))
    (import "host" "shouldRepeat" (func $shouldRepeat (result i32))) (import "host" "mayThrow" (func $mayThrow))
    ${random.nextBoolean(0.3) ? '(import "host" "shouldRepeat" (func (result i32 i32)))' : ""} ${functions.join("\n")}`;
}

function observeRun(bytes) {
  const random = new Random(0);
  const observations = [];
  const host = {
    nextValue: (value) => observations.push(value) && value ^ random.nextU32(),
    shouldRepeat: () => random.nextBoolean(0.3),
    mayThrow: () => assert.ok(random.nextBoolean(0.9)),
  };
  for (const run of Object.values(instantiateWithHost(bytes, host))) {
    for (let round = 0; round < 4; round++) {
      try {
        observations.push(run(...random.generateList(LOCAL_COUNT, LOCAL_COUNT, () => random.nextU32())));
      } catch (error) {
        observations.push(error.name);
      }
    }
  }
  return observations;
}

test("random repeated code returns the same results once it is outlined or merged", async () => {
  const applied = new Set();
  for (let seed = 1; seed <= SEED_COUNT; seed++) {
    const input = await assembleFields(generateModule(new Random(seed)));
    const { bytes, report } = await optimize(input, { level: "Oz", outline: "all", disable: ["size-guard"] });
    assertEqual(observeRun(bytes), observeRun(input), `seed ${seed}`);
    for (const { id } of report.rewrites) applied.add(id);
  }
  assert.ok(applied.has("repeated-run") && applied.has("similar-function"));
});
