// Large modules must optimize, run and stay within the engines' limits. bench/scale.mjs measures the optimization time.
// Each test of a limit asserts that the limit was reached: a rewrite applies to a smaller module of the same structure,
// and is suppressed in the large module.
import assert from "node:assert/strict";
import { test } from "node:test";
import { print } from "@bytecodealliance/jco";
import { SHAPES } from "../../bench/shapes.mjs";
import { inspect, optimize } from "../../npm/dist/index.js";
import { assembleFields, assertEqual, generateLines, instantiateWithHost } from "../support/harness.mjs";

const NEXT = '(import "host" "next" (func $next (param i32) (result i32)))';

function getResults(bytes) {
  const { main } = instantiateWithHost(bytes, { next: (value) => value + 1 });
  return [0, 1, 7, 1000].map((value) => main(value));
}

/**
 * Optimizes `input` at `level`, asserts that `observeBehaviour` returns equal values for the input and output bytes,
 * and returns the output `bytes` and `report`.
 */
async function optimizeAndCompareResults(input, level, observeBehaviour = getResults) {
  const result = await optimize(input, { level, disable: ["size-guard"] });
  // An output that exceeds an engine's limit is replaced by the input's code, with a warning.
  assert.deepEqual(result.report.warnings, [], level);
  assertEqual(observeBehaviour(result.bytes), observeBehaviour(input), level);
  return result;
}

const countRewrites = ({ report }, id) => report.rewrites.find((rewrite) => rewrite.id === id)?.count ?? 0;

for (const [name, { size, generateFields }] of Object.entries(SHAPES)) {
  test(name, async () => {
    const input = await assembleFields(generateFields(size));
    for (const level of ["O1", "O2", "O3", "Os", "Oz"]) await optimizeAndCompareResults(input, level);
  });
}

test("inlining functions with one caller stops at the caller's size limit", async () => {
  const formatStep = (index) => `(local.set 0 (i32.xor (call $next (local.get 0)) (i32.const ${index})))`;
  const formatCallee = (index) =>
    `(func $f${index} (param i32) (result i32) ${generateLines(40 + (index % 50), (stepIndex) => formatStep(stepIndex * index))} (local.get 0))`;
  const createModule = (calleeCount) =>
    assembleFields(`${NEXT} ${generateLines(calleeCount, formatCallee)}
      (func (export "main") (param i32) (result i32) (local.get 0) ${generateLines(calleeCount, (index) => `(call $f${index})`)})`);
  const [small, large] = [await createModule(50), await createModule(1200)];
  for (const level of ["O3", "Oz"]) {
    assert.equal(countRewrites(await optimizeAndCompareResults(small, level), "inline-only-call"), 50);
    const result = await optimizeAndCompareResults(large, level);
    const inlinedCount = countRewrites(result, "inline-only-call");
    assert.ok(inlinedCount > 0 && inlinedCount < 1200, `${inlinedCount} calls were inlined`);
    const { functions } = await inspect(result.bytes);
    assert.ok(Math.max(...functions.map(({ size }) => size)) < result.bytes.length / 2);
  }
});

test("similar functions are not merged if they already have 1,000 parameters", async () => {
  async function countMerges(paramCount) {
    const formatFunction = (index) => `(func $f${index} (param ${"i32 ".repeat(paramCount)}) (result i32)
      (i32.const ${index + 5}) ${generateLines(paramCount, (param) => `(call $next (i32.xor (local.get ${param})))`)})`;
    const formatCall = (index, shift) =>
      `(i32.add (call $f${index} ${generateLines(paramCount, (param) => `(i32.add (local.get 0) (i32.const ${param + shift}))`)}))`;
    const calls = generateLines(4, (index) => formatCall(index % 2, index));
    const input = await assembleFields(`${NEXT} ${generateLines(2, formatFunction)}
      (func (export "main") (param i32) (result i32) (i32.const 0) ${calls})`);
    return countRewrites(await optimizeAndCompareResults(input, "Oz"), "similar-function");
  }
  assert.ok((await countMerges(900)) > 0);
  assert.equal(await countMerges(1000), 0);
});

test("a function with 50,000 live locals gains none by inlining", async () => {
  const createModule = (localCount) =>
    assembleFields(`${NEXT}
      (func $callee (param i32) (result i32) (local i32)
        (local.set 1 (call $next (local.get 0))) (i32.mul (call $next (local.get 1)) (i32.add (local.get 0) (local.get 1))))
      (func (export "main") (param i32) (result i32) (local ${"i32 ".repeat(localCount)})
        ${generateLines(localCount, (index) => `(local.set ${index + 1} (call $next (local.get ${index})))`)}
        (call $callee (call $next (i32.const 1)))
        ${generateLines(localCount + 1, (index) => `(call $next (i32.xor (local.get ${index})))`)})`);
  const findMaxLocalCount = async ({ bytes }) =>
    Math.max(...(await print(bytes)).match(/\(local [^)]*\)/g).map((locals) => locals.split(" ").length - 1));
  const [small, large] = [await createModule(100), await createModule(49_999)];
  for (const level of ["O3", "Oz"]) {
    assert.equal(countRewrites(await optimizeAndCompareResults(small, level), "inline-only-call"), 1);
    const result = await optimizeAndCompareResults(large, level);
    assert.equal(countRewrites(result, "inline-only-call"), 0);
    // A few of the live values may stay on the operand stack, so the local count may be slightly below 50,000.
    assert.ok((await findMaxLocalCount(result)) > 49_990);
  }
});

test("35,000 classes that reach the host exhaust the budget of the flow analysis", async () => {
  function countTakenObjects(bytes) {
    const taken = new Set();
    instantiateWithHost(bytes, { receiveObject: (object) => void taken.add(object) }).main();
    return taken.size;
  }
  async function countConstantFields(classCount) {
    const formatHostCall = (id) => `(call $receiveObject (struct.new $object (i32.const ${id})))`;
    // Only a completed flow analysis finds that the field of `$probe` is constant.
    const input = await assembleFields(`(type $object (struct (field i32))) (type $probe (struct (field i64)))
      (import "host" "receiveObject" (func $receiveObject (param anyref)))
      (global $probe (mut (ref null $probe)) (ref.null none))
      (func (export "setProbe") (global.set $probe (struct.new $probe (i64.const 7))))
      (func (export "getProbe") (result i64) (struct.get $probe 0 (global.get $probe)))
      (func (export "main") ${generateLines(classCount, formatHostCall)})`);
    return countRewrites(await optimizeAndCompareResults(input, "O2", countTakenObjects), "constant-field");
  }
  assert.equal(await countConstantFields(100), 1);
  assert.equal(await countConstantFields(35_000), 0);
});

test("the locals of a function with too many conflicts are not matched", async () => {
  const formatStep = (index) =>
    `(local.set ${index % 60} (i32.${index % 3 ? "add" : "rotl"} (local.get ${index % 60}) (local.get ${(index + 7) % 60})))`;
  async function countMatches(stepCount) {
    const input = await assembleFields(`(func (export "main") (param i32) (result i32) (local ${"i32 ".repeat(59)})
      ${generateLines(stepCount, formatStep)} (i32.const 0) ${generateLines(60, (index) => `(i32.xor (local.get ${index}))`)})`);
    return countRewrites(await optimizeAndCompareResults(input, "Os"), "matched-locals");
  }
  assert.ok((await countMatches(5000)) > 0);
  assert.equal(await countMatches(50_000), 0);
});
