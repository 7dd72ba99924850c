// Tests the static interface of a module: exports, imports, identity, features, sections and size.
import assert from "node:assert/strict";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { print } from "@bytecodealliance/jco";
import { inspect, optimize } from "../../npm/dist/index.js";
import { assembleCase, makeCase } from "../support/fuzzer/cases.mjs";
import { findNewFeatures } from "../support/fuzzer/features.mjs";
import { createNativeOptimizer } from "../support/fuzzer/optimizers.mjs";
import {
  assembleFields,
  assertEqual,
  forEachOutput,
  instantiateWithHost,
  LEVELS,
  LOG,
  testSemanticsPreserved,
} from "../support/harness.mjs";

testSemanticsPreserved(
  "exports keep their names, types and order, and used imports keep their names and types",
  `(import "host" "unused" (func)) (import "host" "wide" (func $wide (param i64 f32) (result i64)))
  (func (export "z") (param i32 i64) (result i64 i32) (call $wide (local.get 1) (f32.const 0.5)) (i32.const 0))
  (memory (export "é m") 1 2) (global (export "") (mut i32) (i32.const 0)) (func $a (export "a") (export "b"))`,
  ({ start, module }) => {
    const listed = WebAssembly.Module.exports(module).map(({ name, kind }) => `${kind} ${name}`);
    assertEqual(listed, ["function z", "memory é m", "global ", "function a", "function b"]);
    const exports = start({ unused() {}, wide: (value, half) => value * BigInt(half * 4) });
    assertEqual([exports.z.length, exports.z(0, 4n), exports.a === exports.b], [2, [8n, 0], true]);
    exports[""].value = 1;
    assert.throws(() => exports["é m"].grow(2), RangeError);
  },
);

const formatFunction = (name) =>
  `(func ${name} (param i32) (result i32) ${"(call $log (i32.mul (local.get 0) (i32.const 12345)))".repeat(6)} (local.get 0))`;

testSemanticsPreserved(
  "equal exported functions stay distinct",
  `${LOG} ${formatFunction('(export "a")')} ${formatFunction('(export "b")')}`,
  ({ start }) => {
    const { a, b } = start();
    assertEqual([a === b, a(1), b(2)], [false, 1, 2]);
  },
);

testSemanticsPreserved(
  "the table entries of a dynamic library stay distinct, and its dylink section remains first",
  String.raw`(@custom "dylink.0" (before first) "\01\04\00\00\02\00")
  ${LOG} (table (export "table") funcref (elem $a $b)) ${formatFunction("$a")} ${formatFunction("$b")}`,
  ({ start, bytes }) => {
    const { table } = start();
    assertEqual([table.get(0) === table.get(1), table.get(1)(3)], [false, 3]);
    assertEqual(Buffer.from(bytes).indexOf("dylink.0"), 11);
  },
);

testSemanticsPreserved(
  "table entries keep their indices",
  `${LOG} (table (export "table") 5 funcref) (elem (i32.const 1) $a $seven $b) ${formatFunction("$a")} ${formatFunction("$b")}
  (func $seven (param i32) (result i32) (i32.const 7))`,
  ({ start }) => {
    const { table } = start();
    assertEqual(
      [0, 1, 2, 3, 4].map((slot) => table.get(slot)?.(slot)),
      [undefined, 1, 7, 3, undefined],
    );
  },
);

test("a WebAssembly 1.0 module gains no later feature, even where it would be smaller", async () => {
  const input = await assembleFields(`(memory (export "memory") 1)
    (func $callee (param i32) (result i32) (i32.shr_s (i32.shl (local.get 0) (i32.const 24)) (i32.const 24)))
    (func (export "f") (param i32 i32 i32) (result i32)
      ${Array.from({ length: 12 }, (_, index) => `(i64.store offset=${index * 8} (local.get 0) (i64.const 0))`).join("")}
      (if (local.get 2)
        (then (local.set 0 (i32.load (local.get 1))) (local.set 1 (i32.load (local.get 2))))
        (else (local.set 0 (i32.load (local.get 0))) (local.set 1 (i32.load (local.get 0)))))
      (call $callee (i32.sub (local.get 0) (local.get 1))))`);
  await forEachOutput(input, async (bytes) => assertEqual(findNewFeatures(await print(input), await print(bytes)), []));
});

test("a function reference in a local gains no precise type where the input had none", async () => {
  const input =
    await assembleFields(`${LOG} (table $table (export "table") 2 funcref) (func $a (export "a")) (func $b (export "b") (call $log (i32.const 1)))
    (func (export "pick") (param i32) (local $picked funcref)
      (local.set $picked (select (result funcref) (ref.func $a) (ref.func $b) (local.get 0)))
      (table.set $table (i32.const 0) (local.get $picked)) (table.set $table (i32.const 1) (local.get $picked)))`);
  await forEachOutput(input, async (bytes) => {
    assertEqual((await inspect(bytes)).features.includes("function-references"), false);
    const { pick, table, b } = instantiateWithHost(bytes, { log() {} });
    pick(0);
    assert.equal(table.get(1), b);
  });
});

testSemanticsPreserved(
  "custom sections keep their bytes and order, except names, DWARF and stale metadata",
  String.raw`(@custom "first" (before first) "\00\ff") (@custom "middle" (after func) "one") (@custom "middle" (after code) "two")
  (@custom ".debug_info" (after code) "dwarf") (@custom "metadata.code.unknown" (after func) "\00")
  (func $named (export "anchor") (result i32) (nop) (i32.add (i32.const 1) (i32.const 2)))`,
  ({ module, bytes, report }) => {
    const readSections = (name) =>
      WebAssembly.Module.customSections(module, name).map((section) => Buffer.from(section).toString("latin1"));
    assertEqual([readSections("first"), readSections("middle")], [["\x00\xff"], ["one", "two"]]);
    const offsets = ["first", "one", "anchor", "two"].map((text) => Buffer.from(bytes).indexOf(text));
    assertEqual(
      offsets,
      offsets.toSorted((a, b) => a - b),
    );
    if (!report) return;
    const dropped = [".debug_info", "metadata.code.unknown", "name"];
    assertEqual(dropped.flatMap(readSections), []);
    assertEqual(report.droppedSections.map(({ name }) => name).sort(), dropped);
  },
);

test("a relocatable object file is rejected", async () => {
  const input = await assembleFields(String.raw`(func) (@custom "linking" "\02")`);
  await assert.rejects(optimize(input), { name: "WhittleError", message: /relocatable|object file/i });
});

const generateSamples = () =>
  Promise.all(Array.from({ length: 12 }, (_, seed) => assembleCase(makeCase(seed, { passIds: [], mode: {} }))));

test("Oz never increases the file size, nor Os the compressed size, even when run twice", async () => {
  for (const sample of await generateSamples()) {
    const { bytes: optimized } = await optimize(sample, { level: "Oz" });
    const { bytes: reoptimized, report } = await optimize(optimized, { level: "Oz" });
    assert.ok(reoptimized.length <= optimized.length && optimized.length <= sample.length);
    assertEqual([report.inputSize, report.outputSize], [optimized.length, reoptimized.length]);
    assert.ok(gzipSync((await optimize(sample, { level: "Os" })).bytes).length <= gzipSync(sample).length);
  }
});

test("the native command and the package produce the same bytes", async () => {
  const native = createNativeOptimizer(`${import.meta.dirname}/../../build/native/whittle`);
  for (const sample of await generateSamples())
    for (const level of LEVELS)
      assertEqual([...(await native(sample, { level }))], [...(await optimize(sample, { level })).bytes]);
});
