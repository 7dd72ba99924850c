// Tests local allocation above 128 live values of one type, where it uses a different algorithm. The fuzzer's functions
// have too few live values.
import { test } from "node:test";
import { assembleFields, assertEqual, forEachOutput, instantiateWithHost } from "../support/harness.mjs";
import { Random } from "../support/random.mjs";

const SEED_COUNT = 6;
const STEP_COUNT = 1500;

/**
 * Generates a function with hundreds of live values. Each statement overwrites or logs a few locals, so that many live
 * ranges are adjacent.
 */
function generateHighPressureFunction(random) {
  const count = random.nextIntegerBetween(140, 300);
  const pickLocal = () => random.nextIntegerBelow(count);
  const formatRead = () => `(local.get ${pickLocal()})`;
  const formatSimpleStatement = () =>
    random.pickItem([
      () => `(local.set ${pickLocal()} (call $nextValue ${formatRead()}))`,
      () => `(local.set ${pickLocal()} (i32.sub ${formatRead()} ${formatRead()}))`,
      () => `(call $nextPair ${formatRead()}) (local.set ${pickLocal()}) (local.set ${pickLocal()})`,
      () => `(drop (call $nextValue ${formatRead()}))`,
    ])();
  const formatOddTest = () => `(i32.and (call $nextValue ${formatRead()}) (i32.const 1))`;
  const formatStep = () => {
    if (random.nextBoolean(0.9)) return formatSimpleStatement();
    return random.nextBoolean(0.7)
      ? `(if ${formatOddTest()} (then ${formatSimpleStatement()}))`
      : `(loop ${formatSimpleStatement()} (br_if 0 ${formatOddTest()}))`;
  };
  const formatForEachLocal = (formatLocal) => Array.from({ length: count }, (_, index) => formatLocal(index)).join(" ");
  return `(import "host" "nextValue" (func $nextValue (param i32) (result i32)))
    (import "host" "nextPair" (func $nextPair (param i32) (result i32 i32)))
    (func (export "f") (local ${formatForEachLocal(() => "i32")})
      ${formatForEachLocal((index) => `(local.set ${index} (call $nextValue (i32.const 0)))`)}
      ${random.generateList(STEP_COUNT, STEP_COUNT, formatStep).join("\n")}
      ${formatForEachLocal((index) => `(drop (call $nextValue (local.get ${index})))`)})`;
}

/**
 * Generates enough live values and blocks to exhaust the liveness analysis's budget. Each later loop contains the last
 * use of local 0 and then defines new values, which must not be allocated to that local.
 */
function generateOverBudgetFunction() {
  const [values, branches, loops] = [1200, 800, 20];
  const next = "(call $nextValue (i32.const 0))";
  const oddTest = `(i32.and ${next} (i32.const 1))`;
  const loop = `(local.set 0 ${next})
    (loop (local.set 1 (call $nextValue (local.get 0))) (drop (call $nextValue (local.get 1))) (drop (call $nextValue (local.get 1)))
      (br_if 0 ${oddTest}))`;
  return `(import "host" "nextValue" (func $nextValue (param i32) (result i32)))
    (func (export "f") (local i32 i32)
      ${next.repeat(values)} ${`(if ${oddTest} (then (drop ${next})))`.repeat(branches)}
      ${"(drop (call $nextValue (local.tee 0))) (drop (call $nextValue (local.get 0)))".repeat(values)} ${loop.repeat(loops)})`;
}

function observeRun(bytes) {
  const random = new Random(0);
  const observations = [];
  const recordValue = (value) => observations.push(value) && random.nextU32();
  const host = { nextValue: recordValue, nextPair: (value) => [recordValue(value), random.nextU32()] };
  instantiateWithHost(bytes, host).f();
  return observations;
}

test("hundreds of simultaneously live values do not clobber each other", async () => {
  for (let seed = 1; seed <= SEED_COUNT; seed++) {
    const input = await assembleFields(generateHighPressureFunction(new Random(seed)));
    const expected = observeRun(input);
    await forEachOutput(input, (bytes) => assertEqual(observeRun(bytes), expected, `seed ${seed}`));
  }
});

test("beyond the liveness budget, a value keeps its local throughout a loop", async () => {
  const input = await assembleFields(generateOverBudgetFunction());
  const expected = observeRun(input);
  await forEachOutput(input, (bytes) => assertEqual(observeRun(bytes), expected));
});
