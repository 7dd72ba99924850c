// Tests casts and null checks, by default and with trapsNeverHappen.
import assert from "node:assert/strict";
import { test } from "node:test";
import { optimize } from "../../npm/dist/index.js";
import {
  assembleFields,
  assertEqual,
  assertTraps,
  countMatches,
  instantiateWithHost,
  LOG,
  MEMORY,
  testSemanticsPreserved,
} from "../support/harness.mjs";

const TYPES = `(type $a (sub (struct (field i32)))) (type $b (sub $a (struct (field i32) (field i32))))`;
const FACTORIES = `(func (export "a") (result anyref) (struct.new $a (i32.const 1)))
  (func (export "b") (result anyref) (struct.new $b (i32.const 2) (i32.const 3)))`;
const formatModule = (signature, body) => `${TYPES} ${LOG} ${FACTORIES} (func (export "f") ${signature} ${body})`;
const TRAPS_NEVER_HAPPEN = { trapsNeverHappen: true };
const GUARD = "ref\\.(cast|as_non_null)";

async function optimizeAndInstantiateModule(fields, policy) {
  const { bytes, report } = await optimize(await assembleFields(fields), {
    level: "Oz",
    report: "full",
    disable: ["size-guard"],
    ...policy,
  });
  const countPattern = (pattern) => countMatches(bytes, pattern);
  return { ...instantiateWithHost(bytes, { log() {} }), count: countPattern, report };
}

test("a null check is removed if its use traps on null anyway", async () => {
  const {
    f,
    a,
    count: countPattern,
  } = await optimizeAndInstantiateModule(
    formatModule("(param (ref null $a)) (result i32)", "(struct.get $a 0 (ref.as_non_null (local.get 0)))"),
  );
  assertEqual([f(a()), await countPattern(GUARD)], [1, 0]);
  assertTraps(() => f(null));
});

testSemanticsPreserved(
  "a guard is not moved past a call, and an unused guard still traps",
  formatModule(
    "(param (ref null $a) anyref) (result i32)",
    `(drop (ref.cast (ref $b) (local.get 1))) (drop (struct.get $a 0 (ref.as_non_null (local.get 0))))
    (call $log (i32.const 1)) (drop (ref.cast (ref $b) (local.get 0))) (call $log (i32.const 2))
    (struct.get $b 1 (ref.cast (ref $b) (local.get 0)))`,
  ),
  ({ start, log }) => {
    const { f, a, b } = start();
    for (const args of [
      [null, b()],
      [b(), a()],
      [a(), b()],
    ])
      assertTraps(() => f(...args));
    assertEqual([f(b(), b()), log], [3, [1, 1, 2]]);
  },
);

test("casts with no observable effect between them are merged", async () => {
  const {
    f,
    a,
    b,
    count: countPattern,
  } = await optimizeAndInstantiateModule(
    formatModule(
      "(param anyref) (result i32)",
      `(i32.add (struct.get $a 0 (ref.cast (ref $a) (local.get 0)))
        (struct.get $b 1 (ref.as_non_null (ref.cast (ref null $b) (local.get 0)))))`,
    ),
  );
  assertEqual([f(b()), await countPattern(GUARD)], [5, 1]);
  for (const wrong of [a(), null, 7]) assertTraps(() => f(wrong));
});

test("with trapsNeverHappen, a cast is widened to the type that its use requires, and is reported", async () => {
  const fields = formatModule("(param anyref) (result i32)", "(struct.get $a 0 (ref.cast (ref $b) (local.get 0)))");
  const { f, a, b, report } = await optimizeAndInstantiateModule(fields, TRAPS_NEVER_HAPPEN);
  assertEqual([f(b()), f(a())], [2, 1]);
  const [{ checked, needed, outcome, use, offset, useOffset }] = report.guards;
  assertEqual([checked, needed, outcome, useOffset - offset], ["(ref $b)", "(ref null $a)", "relaxed", 3]);
  assert.match(use, /^\(struct\.get/);
  const kept = await optimizeAndInstantiateModule(fields);
  assertEqual(kept.report.guards[0].outcome, "kept");
  assertTraps(() => kept.f(kept.a()));
});

const CAST = "(ref.cast (ref $b) (local.get 0))";
const routes = {
  "a block's result": `(if (result (ref $b)) (local.get 1) (then (call $log (i32.const 0)) ${CAST}) (else (struct.new_default $b)))`,
  "a select": `(select (result (ref $b)) ${CAST} (struct.new_default $b) (local.get 1))`,
  "a field of a struct that does not escape": `(struct.get $box 0 (struct.new $box ${CAST}))`,
};
for (const [name, route] of Object.entries(routes)) {
  test(`with trapsNeverHappen, the required type is traced through ${name}`, async () => {
    const fields = `${formatModule("(param (ref null $a) i32) (result i32)", `(struct.get $a 0 ${route})`)}
      (type $box (struct (field (mut (ref $b)))))`;
    const { f, b, count: countPattern } = await optimizeAndInstantiateModule(fields, TRAPS_NEVER_HAPPEN);
    assertEqual([f(b(), 1), await countPattern(GUARD)], [2, 0]);
  });
}

test("with trapsNeverHappen, type tests and branches keep their results", async () => {
  const { f, a, b } = await optimizeAndInstantiateModule(
    formatModule(
      "(param anyref) (result i32)",
      `(struct.get $b 1 (block (result (ref $b))
        (br_on_cast 0 anyref (ref $b) (ref.cast (ref $a) (local.get 0))) (return (ref.test (ref $a)))))`,
    ),
    TRAPS_NEVER_HAPPEN,
  );
  assertEqual([f(a()), f(b())], [1, 3]);
});

test("with trapsNeverHappen, unused loads and paths that always trap are removed", async () => {
  const { f, count: countPattern } = await optimizeAndInstantiateModule(
    `${MEMORY} (func (export "f") (param i32) (result i32)
      (drop (i32.load (local.get 0)))
      (if (i32.gt_u (local.get 0) (i32.const 9)) (then (i32.store (i32.const 0) (i32.const 1)) (unreachable)))
      (block (block (br_table 0 1 0 (local.get 0))) (unreachable))
      (local.get 0))`,
    TRAPS_NEVER_HAPPEN,
  );
  assertEqual([f(1), await countPattern("load|store|unreachable|br_|if")], [1, 0]);
});

testSemanticsPreserved(
  "with trapsNeverHappen, a call before a trap is preserved, because it may never return",
  `(import "host" "exitProgram" (func $exitProgram)) (func (export "f") (param i32) (if (local.get 0) (then (call $exitProgram) (unreachable))))`,
  ({ start }) => assert.throws(() => start({ exitProgram: () => assert.fail("exited") }).f(1), /exited/),
  TRAPS_NEVER_HAPPEN,
);

testSemanticsPreserved(
  "with trapsNeverHappen, a call before a trap is preserved if its only effect is to throw",
  `(tag $oops) (func $check (export "check") (param i32)
    ${[3, 5, 7, 11, 13].map((factor) => `(if (i32.eqz (i32.rem_u (local.get 0) (i32.const ${factor}))) (then (throw $oops)))`).join(" ")})
  (func (export "f") (param i32) (if (local.get 0) (then (call $check (local.get 0)) (unreachable))))`,
  ({ start }) => assert.throws(() => start().f(7), WebAssembly.Exception),
  TRAPS_NEVER_HAPPEN,
);
