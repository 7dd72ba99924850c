// Facts about the input must apply to the same entities after renumbering, merging and further rounds.
import assert from "node:assert/strict";
import { test } from "node:test";
import { disassemble, optimize } from "../../npm/dist/index.js";
import {
  assembleFields,
  assertEqual,
  countMatches,
  generateLines,
  instantiateWithHost,
  LEVELS,
  testSemanticsPreserved,
} from "../support/harness.mjs";
import { assembleWithFacts, createRangeFact, NON_NULL } from "./support.mjs";

const UNGUARDED = { facts: "trust", disable: ["size-guard"] };
const IS_SMALL = "(param i32) (result i32) (i32.lt_u (local.get 0) (i32.const 10))";

test("a fact still applies to its function after renumbering, and does not apply to an identical function", async () => {
  const input = await assembleWithFacts(
    `(func (export "unwanted")) (func $unused) (func (export "small") ${IS_SMALL}) (func (export "any") ${IS_SMALL})`,
    () => ({ functions: [{ index: 2, parameters: [{ index: 0, value: createRangeFact(0, 9) }] }] }),
  );
  for (const level of LEVELS) {
    const { bytes, report } = await optimize(input, { ...UNGUARDED, level, keepExports: ["small", "any"] });
    const { small, any, unwanted } = instantiateWithHost(bytes);
    assertEqual([small(3), any(3), any(30), unwanted], [1, 1, 0, undefined], level);
    assertEqual([report.facts.used, await countMatches(bytes, "lt_u")], [1, 1], level);
  }
});

test("the call target in a fact is renumbered with the functions", async () => {
  const input = await assembleWithFacts(
    `(type $unused (func (param f64))) (type $t (func (result i32))) (func $unused (type $unused))
    (func (export "one") (type $t) (i32.const 1)) (func (export "two") (type $t) (i32.const 2))
    (func (export "call") (param (ref null $t)) (result i32) (call_ref $t (local.get 0)))`,
    () => ({
      functions: [
        { index: 3, parameters: [{ index: 0, value: { reference: { ...NON_NULL.reference, targets: [2] } } }] },
      ],
    }),
  );
  const { bytes } = await optimize(input, UNGUARDED);
  const { call, two } = instantiateWithHost(bytes);
  assertEqual([call(two), await countMatches(bytes, "call_ref")], [2, 0]);
});

test("facts and closedWorld work together", async () => {
  const input = await assembleWithFacts(
    `(type $box (struct (field (mut i32)) (field (mut f64)))) (global $box (mut (ref null $box)) (ref.null $box))
    (func (export "put") (param i32) (global.set $box (struct.new $box (local.get 0) (f64.const 1.5))))
    (func (export "get") (param i32) (result i32)
      (i32.add (struct.get $box 0 (global.get $box)) (i32.lt_u (local.get 0) (i32.const 10))))`,
    () => ({ functions: [{ index: 1, parameters: [{ index: 0, value: createRangeFact(0, 9) }] }] }),
  );
  const { bytes } = await optimize(input, { ...UNGUARDED, closedWorld: true });
  const { put, get } = instantiateWithHost(bytes);
  put(40);
  assertEqual([get(5), await countMatches(bytes, "lt_u|f64")], [41, 0]);
});

test("an always hint prevents outlining only in the function that has the inlined copies", async () => {
  const mixing = "(local.set 0 (i32.rotl (i32.mul (local.get 0) (i32.const 1234567)) (i32.const 5)))".repeat(6);
  const formatSuffix = (index) => `(call $log (i32.add (local.get 0) (i32.clz (i32.const ${index}))))`;
  const input = await assembleWithFacts(
    `(import "host" "log" (func $log (param i32))) (func $mix (param i32) (result i32) ${mixing} (local.get 0))
    (func (export "hinted") (param i32) (result i32) (call $mix (call $mix (local.get 0))))
    ${generateLines(4, (index) => `(func (export "f${index}") (param i32) ${mixing} ${formatSuffix(index).repeat(index + 1)})`)}`,
    () => ({ functions: [{ index: 1, inline: "always" }] }),
  );
  const { bytes, report } = await optimize(input, { level: "Oz", outline: "all", facts: "hints", report: "full" });
  const outlined = report.rewrites.find(({ id }) => id === "repeated-run").sites.map((site) => site.function);
  assertEqual([outlined.includes(2), outlined.includes(3)], [false, true]);
  assertEqual(instantiateWithHost(bytes, { log() {} }).hinted(7), instantiateWithHost(input, { log() {} }).hinted(7));
});

test("a debug copy does not hide a hint on a call that was inlined with its caller", async () => {
  const module = await assembleFields(`(import "host" "log" (func $log (param i32)))
    (func $h (param i32) (call $log (i32.add (local.get 0) (i32.const 5))))
    (func $g (param i32) (call $h (local.get 0)) (call $log (i32.const 1)))
    (func (export "f") (param i32) (call $g (local.get 0)) (call $log (i32.const 2)))`);
  // In function 2, at offset 3: never inline.
  const section = [20, ...Buffer.from("metadata.code.inline"), 1, 2, 1, 3, 1, 0];
  const input = Uint8Array.from([...module, 0, section.length, ...section]);
  for (const debugCopy of [false, true]) {
    const { report } = await optimize(input, {
      level: "Oz",
      facts: "hints",
      converge: true,
      report: "full",
      debugCopy,
    });
    assertEqual([report.functions[1].fate, report.functions[2].fate], ["kept", "inlined"]);
  }
});

test("every round of converge reports the input's functions, offsets and names", async () => {
  // Each global is proved constant one round after the global that it depends on.
  const input = await assembleFields(`${generateLines(5, (index) => `(global $g${index} (mut i32) (i32.const 0))`)}
    (func $chain (export "chain") (result i32)
      ${generateLines(4, (index) => `(global.set $g${4 - index} (i32.mul (global.get $g${3 - index}) (i32.const 7)))`)}
      (call $opaque) (global.get $g4))
    (func $opaque (export "opaque") (loop (br_if 0 (memory.grow (i32.const 0))))) (memory 0)`);
  const policy = { report: "full", debugCopy: true, trace: 0 };
  const once = await optimize(input, policy);
  const { bytes, report, debugCopy } = await optimize(input, { ...policy, converge: true });
  assert.ok(bytes.length < once.bytes.length && report.steps.length > once.report.steps.length);
  assertEqual(instantiateWithHost(bytes).chain(), 0);
  const { offsets } = await disassemble(input, 0);
  const { sites } = report.rewrites.find(({ id }) => id === "needless-global-write");
  assertEqual(sites.length, 4);
  for (const site of sites) assert.ok(site.function === 0 && offsets.includes(site.offset));
  assert.match((await disassemble(debugCopy.bytes, report.functions[0].outputIndex)).lines[0], /\$chain/);
});

test("a call that writes one global does not make another unknown", async () => {
  const input =
    await assembleFields(`(global $a (export "a") (mut i32) (i32.const 0)) (global $b (export "b") (mut i32) (i32.const 0))
    (func $bump (export "bump") ${"(global.set $a (i32.rotl (global.get $a) (i32.popcnt (global.get $a))))".repeat(4)})
    (func (export "f") (result i32) (global.set $b (i32.const 5)) (call $bump) (global.get $b))`);
  const { bytes } = await optimize(input, { debug: "names", disable: ["size-guard"] });
  assertEqual([instantiateWithHost(bytes).f(), await countMatches(bytes, "global.get \\$b")], [5, 0]);
});

for (const call of ["(call $count)", "(call_indirect (i32.const 0))"]) {
  testSemanticsPreserved(
    `a function that is generated early still has effects in its call cycle, through ${call}`,
    `(memory 1) (table 1 funcref) (elem (i32.const 0) $count)
    (func $count (export "count")
      (i32.store (i32.const 0) (i32.add (i32.load (i32.const 0)) (i32.const 1))) (call $maybe (i32.const 0)))
    (func $maybe (export "maybe") (param i32) (if (local.get 0) (then ${call})))
    (func $read (param i32) (result i32)
      (i32.add (i32.mul (i32.load (i32.const 0)) (i32.const 1000)) (i32.mul (local.get 0) (local.get 0))))
    (func (export "f") (param i32) (result i32)
      (i32.store (i32.const 0) (i32.const 5)) (call $maybe (local.get 0)) (call $read (local.get 0)))`,
    ({ start }) => assertEqual(start().f(1), 6001),
  );
}
