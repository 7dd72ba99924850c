import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { parse, print } from "@bytecodealliance/jco";
import { assertSeededCasesPass } from "../support/fuzzer/assertions.mjs";
import { assembleCase, findFailure, makeCase } from "../support/fuzzer/cases.mjs";
import { printModule } from "../support/fuzzer/generator/tree.mjs";
import { MODES } from "../support/fuzzer/modes.mjs";
import { loadPackageOptimizer } from "../support/fuzzer/optimizers.mjs";
import { minimizeCase, readHeader } from "./failures.mjs";

describe("the fuzzer itself", () => {
  /** Returns an optimizer that replaces `pattern` in the WAT, unless its rule "wrong" is disabled. */
  const createFaultyOptimizer = (pattern, replacement) => async (bytes, policy) =>
    policy.disable?.includes("wrong") ? bytes : parse((await print(bytes)).replaceAll(pattern, replacement));
  const passIds = ["harmless", "wrong", "idle"];

  async function findFirstFailure(optimizer, count, features) {
    for (let seed = 0; seed < count; seed++) {
      const testCase = { ...makeCase(seed, { passIds, mode: MODES.plain, features }), policy: { level: "O2" } };
      const failure = await findFailure(optimizer, await assembleCase(testCase), testCase);
      if (failure) return { testCase, failure };
    }
    return undefined;
  }

  test("accepts the identity optimizer", async () => {
    assert.equal(await findFirstFailure(async (bytes) => bytes, 100), undefined);
  });

  test("detects a new feature", async () => {
    const { failure } = await findFirstFailure(
      createFaultyOptimizer(/\)\s*$/g, "(func (drop (i32.extend8_s (i32.const 0)))))"),
      1,
      [],
    );
    assert.equal(failure.kind, "new feature: sign-ext");
  });

  // In each module, the faulty optimizer replaces the second of two functions or globals with the first.
  const IDENTICAL_FUNCTIONS = "(func $a) (func $b) (elem declare func $a $b)";
  const IDENTITY_CASES = {
    "two exports": `${IDENTICAL_FUNCTIONS} (export "a" (func $a)) (export "b" (func ?))`,
    "two functions in a table": `${IDENTICAL_FUNCTIONS} (table (export "t") funcref (elem $a ?))`,
    "two functions in globals": `${IDENTICAL_FUNCTIONS} (global (export "a") funcref (ref.func $a))
      (global (export "b") funcref (ref.func ?))`,
    "two functions that are returned": `${IDENTICAL_FUNCTIONS} (func (export "f") (result funcref funcref) (ref.func $a) (ref.func ?))`,
    "two functions that an import is given": `(import "host" "log" (func $log (param funcref))) ${IDENTICAL_FUNCTIONS}
      (func (export "f") (call $log (ref.func $a)) (call $log (ref.func ?)))`,
    "two functions that are imported by one name": `(import "fresh" "function" (func $a (result i32)))
      (import "fresh" "function" (func $b (result i32))) (func (export "f") (result i32) (call ?))`,
    "two globals that are imported by one name": `(import "fresh" "global" (global $a i32))
      (import "fresh" "global" (global $b i32)) (func (export "f") (result i32) (global.get ?))`,
  };
  for (const [description, fields] of Object.entries(IDENTITY_CASES)) {
    test(`distinguishes ${description}`, async () => {
      const [input, miscompiled] = await Promise.all(
        ["$b", "$a"].map((name) => parse(`(module ${fields.replace("?", name)})`)),
      );
      const getFailureKind = async (output) =>
        (await findFailure(async () => output, input, { seed: 1, policy: {} }))?.kind;
      assert.deepEqual(
        [await getFailureKind(input), await getFailureKind(miscompiled)],
        [undefined, "the output behaves differently"],
      );
    });
  }

  test("detects an incorrect rule, shrinks the case and identifies the rule", async () => {
    const optimizer = createFaultyOptimizer("i32.shr_s", "i32.shr_u");
    const { testCase, failure } = await findFirstFailure(optimizer, 100, []);
    assert.equal(failure.kind, "the output behaves differently");
    const { needed } = await minimizeCase(optimizer, passIds, testCase, failure, Infinity);
    assert.deepEqual(needed, ["wrong"]);
    assert.ok(printModule(testCase.fields).split("\n").length < 40, printModule(testCase.fields));
  });
});

describe("Whittle", () => {
  const directory = new URL("regressions/", import.meta.url);
  for (const name of readdirSync(directory)) {
    test(name, async () => {
      const text = readFileSync(new URL(name, directory), "utf8");
      const failure = await findFailure(await loadPackageOptimizer(), await assembleCase({ text }), readHeader(text));
      assert.ok(!failure, `${failure?.kind}: ${failure?.detail}`);
    });
  }

  // With these case counts, all modes together run for about 90 seconds.
  const CASE_COUNTS = { plain: 1500, dense: 60 };
  for (const name of Object.keys(MODES))
    test(`passes seeded cases of mode ${name}`, () =>
      assertSeededCasesPass(name, { caseCount: CASE_COUNTS[name] ?? 300 }));
});
