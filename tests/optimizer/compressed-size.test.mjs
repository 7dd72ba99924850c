// Tests the optimizations for compressed size, and the limits on trading speed for size.
import assert from "node:assert/strict";
import { test } from "node:test";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { optimize } from "../../npm/dist/index.js";
import {
  assembleFields,
  assertEqual,
  assertTraps,
  countMatches,
  generateLines,
  instantiateWithHost,
  LOG,
  testSemanticsPreserved,
} from "../support/harness.mjs";
import { Random } from "../support/random.mjs";

const AS_WRITTEN = { disable: ["rebuild", "size-guard"] };

function collectLog(bytes, names, ...args) {
  const log = [];
  const exports = instantiateWithHost(bytes, { log: (value) => void log.push(value) });
  for (const name of names) log.push(exports[name](...args));
  return log;
}

test("structurally equal code gets the same locals, which improves compression", async () => {
  const random = new Random(1);
  const names = Array.from({ length: 40 }, (_, index) => `f${index}`);
  const formatStatement = (step) => {
    const local = 1 + random.pickItem([0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
    return `(local.set ${local} (i32.mul (local.get 0) (i32.const ${step * 5 + 3})))
      (call $log (i32.xor (local.get ${local}) (i32.shr_u (local.get ${local}) (i32.const ${step}))))`;
  };
  const formatFunction = (name) =>
    `(func (export "${name}") (param i32) (local ${"i32 ".repeat(12)}) ${generateLines(12, formatStatement)})`;
  const input = await assembleFields(`${LOG} ${names.map(formatFunction).join("")}`);
  const disable = ["rebuild", "merge-identical", "merge-similar"];
  const { bytes } = await optimize(input, { disable });
  const { bytes: unmatched } = await optimize(input, { disable: [...disable, "match-locals"] });
  assertEqual(collectLog(bytes, names, 77), collectLog(input, names, 77));
  for (const compress of [brotliCompressSync, gzipSync])
    assert.ok(compress(bytes).length < 0.7 * compress(unmatched).length, compress.name);
});

testSemanticsPreserved(
  "locals keep their values where control flow merges, in loops and in handlers",
  `${LOG} (tag $e)
  (func $fail (param i32) (if (local.get 0) (then (throw $e))))
  (func (export "f") (param $p i32) (result i32) (local $zero i32) (local $seen i32) (local $t i32) (local $i i32)
    (local.set $seen (i32.const 1))
    (block $caught
      (try_table (catch $e $caught)
        (local.set $t (i32.const 50)) (call $log (local.get $t))
        (local.set $seen (i32.const 2)) (call $fail (i32.eq (local.get $p) (i32.const 1)))
        (local.set $t (i32.const 60)) (call $log (local.get $t))
        (local.set $seen (i32.const 3)) (call $fail (i32.eq (local.get $p) (i32.const 2)))
        (local.set $seen (i32.const 4))))
    (loop $again
      (call $log (local.get $zero))
      (local.set $t (i32.add (local.get $i) (i32.const 10))) (local.set $zero (local.get $t))
      (br_if $again (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 2))))
    (local.get $seen))`,
  ({ start, log }) => {
    const { f } = start();
    assertEqual([f(1), log.splice(0)], [2, [50, 0, 10]]);
    assertEqual([f(2), f(0)], [3, 4]);
  },
  AS_WRITTEN,
);

testSemanticsPreserved(
  "a non-defaultable local keeps the write that validation requires",
  `(func (export "f") (param i32) (result i32) (local $r (ref i31))
    (local.set $r (ref.i31 (i32.const 1)))
    (if (local.get 0) (then (local.set $r (ref.i31 (i32.const 2)))) (else (local.set $r (ref.i31 (i32.const 3)))))
    (i31.get_u (local.get $r)))`,
  ({ start }) => assertEqual([start().f(1), start().f(0)], [2, 3]),
  AS_WRITTEN,
);

testSemanticsPreserved(
  "locals beyond the tracking limit keep their values",
  `(func (export "f") (param i32) (result i32) (local ${"i32 ".repeat(200)})
    ${generateLines(200, (index) => `(local.set ${index + 1} (i32.add (local.get ${index}) (i32.const 1)))`)}
    (i32.const 0) ${generateLines(200, (index) => `(i32.add (local.get ${index + 1}))`)})`,
  ({ start }) => assertEqual(start().f(0), 20_100),
  AS_WRITTEN,
);

const MIX = "(local.set 0 (i32.rotl (i32.mul (local.get 0) (i32.const 0x1234567)) (i32.const 0x7654321)))";
const names = Array.from({ length: 12 }, (_, index) => `f${index}`);

/**
 * Optimizes twelve functions that share one instruction sequence. Returns the output `bytes` and the `count` of
 * `repeated-run` rewrites.
 */
async function countOutlinedSequences(formatBody, policy) {
  const formatFunction = (name, index) =>
    `(func (export "${name}") (param i32) (result i32) ${formatBody("(i32.popcnt)".repeat(index))})`;
  const input = await assembleFields(`${LOG} ${names.map(formatFunction).join("")}`);
  const { bytes, report } = await optimize(input, { level: "Oz", disable: ["rebuild", "size-guard"], ...policy });
  assertEqual(collectLog(bytes, names, 0), collectLog(input, names, 0));
  return { bytes, count: report.rewrites.find(({ id }) => id === "repeated-run")?.count ?? 0 };
}

test("a short sequence is outlined only with `outline: all`", async () => {
  const formatBody = (uniqueCode) => `${MIX} (return (local.get 0) ${uniqueCode})`;
  assertEqual((await countOutlinedSequences(formatBody)).count, 0);
  assert.ok((await countOutlinedSequences(formatBody, { outline: "all" })).count >= 12);
});

test("a sequence that amortizes the call is outlined by default, unless most of it is conditional", async () => {
  assert.ok(
    (await countOutlinedSequences((uniqueCode) => `${MIX.repeat(12)} (return (local.get 0) ${uniqueCode})`)).count >=
      12,
  );
  const { bytes } = await countOutlinedSequences(
    (uniqueCode) => `(if (local.get 0) (then ${MIX.repeat(12)})) (return (local.get 0) ${uniqueCode})`,
  );
  assert.ok((await countMatches(bytes, " if")) >= 12);
});

test("a short sequence that always traps is outlined by default", async () => {
  const formatBody = (uniqueCode) =>
    `(if (local.get 0) (then ${MIX} (drop (local.get 0) ${uniqueCode}) (unreachable))) (i32.const 1)`;
  const { bytes, count } = await countOutlinedSequences(formatBody);
  assert.ok(count >= 12);
  assertTraps(() => instantiateWithHost(bytes, { log() {} }).f3(1));
});

test("savings in large data are kept when the code does not shrink", async () => {
  const segments = generateLines(30_000, (index) => `(data (i32.const ${index * 23}) "a closure's info")`);
  const constants = generateLines(300, (index) => `(call $log (i32.const ${(index * 2654435761) | 0}))`);
  const input = await assembleFields(
    `${LOG} (memory (export "memory") 16) (func (export "f") nop ${constants}) ${segments}`,
  );
  const { bytes, report } = await optimize(input);
  assertEqual(report.warnings, []);
  assert.ok(brotliCompressSync(bytes).length < 0.9 * brotliCompressSync(input).length);
  const readMemory = (module) => Buffer.from(instantiateWithHost(module, { log() {} }).memory.buffer);
  assert.ok(readMemory(bytes).equals(readMemory(input)));
});
