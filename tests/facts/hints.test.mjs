// Hints control inlining, and never change a module's behaviour.
import { test } from "node:test";
import { optimize } from "../../npm/dist/index.js";
import { assembleFields, assertEqual, countMatches, instantiateWithHost, LEVELS } from "../support/harness.mjs";
import { assembleWithFacts } from "./support.mjs";

const formatMixSteps = (rounds) =>
  "(i32.rotl (i32.mul (local.get 0) (i32.const 123457)) (i32.const 5)) (local.set 0)".repeat(rounds);
/** Function 0 is called twice. No level inlines it if `rounds` is large, and all from O2 up do if `rounds` is 0. */
const formatModule = (
  rounds,
) => `(func $mix (param i32) (result i32) ${formatMixSteps(rounds)} (i32.add (local.get 0) (i32.const 1)))
  (func (export "f") (param i32) (result i32) (call $mix (call $mix (local.get 0))))`;
const createFunctionFacts = (members) => () => ({ functions: [{ index: 0, ...members }] });

async function countRemainingCalls(input, policy) {
  const { bytes } = await optimize(input, { facts: "hints", ...policy });
  assertEqual(instantiateWithHost(bytes).f(7), instantiateWithHost(input).f(7));
  return countMatches(bytes, "call ");
}

test("an always hint forces inlining at every level, regardless of cost", async () => {
  const input = await assembleWithFacts(formatModule(30), createFunctionFacts({ inline: "always" }));
  for (const level of LEVELS) assertEqual(await countRemainingCalls(input, { level }), 0, level);
  assertEqual(await countRemainingCalls(input, { facts: "ignore" }), 2);
  assertEqual((await optimize(input)).report.facts.blocked, { assertions: 0, hints: 1 });
});

test("a never hint prevents inlining, including in later rounds", async () => {
  const input = await assembleWithFacts(formatModule(0), createFunctionFacts({ inline: "never" }));
  for (const level of LEVELS) assertEqual(await countRemainingCalls(input, { level, converge: true }), 2, level);
  assertEqual(await countRemainingCalls(input, { facts: "ignore" }), 0);
});

test("a call's hint overrides its callee's", async () => {
  for (const [callHint, callee] of [
    ["always", "never"],
    ["never", "always"],
  ]) {
    const input = await assembleWithFacts(formatModule(3), (findSite) => ({
      ...createFunctionFacts({ inline: callee })(),
      calls: [{ site: findSite("call"), inline: callHint }],
    }));
    assertEqual(await countRemainingCalls(input, {}), 1);
  }
});

test("prefer, heat and goal affect the cost model", async () => {
  const createTarget = (index) => ({ kind: "function", function: index });
  const assembleWithHint = (rounds, hint) => assembleWithFacts(formatModule(rounds), () => ({ hints: [hint] }));
  assertEqual(await countRemainingCalls(await assembleFields(formatModule(6)), { level: "O2" }), 2);
  for (const hint of [
    { kind: "inline", target: createTarget(0), inline: "prefer" },
    { kind: "heat", target: createTarget(0), heat: "hot" },
    { kind: "goal", target: createTarget(1), goal: "speed" },
  ])
    assertEqual(await countRemainingCalls(await assembleWithHint(6, hint), { level: "O2" }), 0, hint.kind);

  assertEqual(await countRemainingCalls(await assembleFields(formatModule(2)), { level: "O3" }), 0);
  for (const hint of [
    { kind: "heat", target: createTarget(0), heat: "cold" },
    { kind: "goal", target: createTarget(1), goal: "size" },
  ])
    assertEqual(await countRemainingCalls(await assembleWithHint(2, hint), { level: "O3" }), 2, hint.kind);
});

test("an always hint does not unroll recursion indefinitely, nor inline a tail call into a try", async () => {
  const input = await assembleWithFacts(
    `(tag $e) (func $down (param i32) (result i32)
      (if (i32.eqz (local.get 0)) (then (throw $e))) (call $down (i32.sub (local.get 0) (i32.const 1))))
    (func $leave (param i32) (result i32) (block (try_table (catch_all 0) (return_call $down (local.get 0)))) (i32.const 1))
    (func (export "f") (param i32) (result i32)
      (block (try_table (catch_all 0) (return (call $leave (local.get 0))))) (i32.const 2))`,
    () => ({ functions: [0, 1].map((index) => ({ index, inline: "always" })) }),
  );
  for (const level of LEVELS)
    assertEqual(instantiateWithHost((await optimize(input, { level, facts: "hints" })).bytes).f(3), 2);
});

for (const name of ["metadata.code.inline", "binaryen.inline"]) {
  test(`${name} is read as an inlining hint, and is dropped`, async () => {
    const assembleWithAnnotation = (rounds, index, offset, value) =>
      assembleFields(`${formatModule(rounds)} (@custom "${name}" "\\01\\0${index}\\01\\0${offset}\\01\\${value}")`);
    assertEqual(await countRemainingCalls(await assembleWithAnnotation(30, 0, 0, "7f"), {}), 0);
    assertEqual(await countRemainingCalls(await assembleWithAnnotation(0, 0, 0, "00"), {}), 2);
    assertEqual(await countRemainingCalls(await assembleWithAnnotation(0, 1, 3, "00"), {}), 1);
    const { report } = await optimize(await assembleWithAnnotation(0, 1, 2, "00"), { facts: "hints" });
    assertEqual(report.facts.rejected, { "stale-site": 1 });
    assertEqual(report.droppedSections.filter((section) => section.name === name).length, 1);
  });
}
