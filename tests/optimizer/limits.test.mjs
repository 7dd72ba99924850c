// Tests modules that exceed an engine limit, and small modules that declare very large counts or sizes.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createOptimizer, optimize } from "../../npm/dist/index.js";
import { assembleFields, assertEqual, generateLines, instantiateWithHost } from "../support/harness.mjs";

test("a function with too many locals is reduced below the limit, and rejected only if it still exceeds it", async () => {
  const count = 60_000;
  const input = await assembleFields(`(func (export "f") (param i32) (result i32) (local ${"i32 ".repeat(count)})
    ${generateLines(count, (index) => `(local.set ${index + 1} (i32.add (i32.rotl (local.get ${index}) (i32.const 1)) (local.get 0)))`)}
    (local.get ${count}))`);
  assert.ok(!WebAssembly.validate(input));
  let expected = 3;
  for (let step = 0; step < count; step++) expected = (((expected << 1) | (expected >>> 31)) + 3) | 0;
  for (const level of ["O1", "Os"])
    assertEqual(instantiateWithHost((await optimize(input, { level })).bytes).f(3), expected);
  await assert.rejects(optimize(input, { level: "O0" }), { code: "limit", message: /locals.*50000/ });
});

test("locals that are declared and never used cost nothing", async () => {
  const input =
    await assembleFields(`(func (export "f") (param i32) (result i64) (local ${"i32 ".repeat(49_000)}) (local i64)
    (local.set 49001 (i64.extend_i32_u (i32.add (local.get 0) (local.get 77)))) (local.get 49001))`);
  assertEqual(instantiateWithHost((await optimize(input, { level: "O0" })).bytes).f(9), 9n);
});

const SEGMENT_COUNT = 101_000;
const STRIDE = 32;
function assertMemoryImage(bytes) {
  const image = new Uint8Array(instantiateWithHost(bytes).memory.buffer);
  assert.ok(image.every((byte, offset) => byte === (offset % STRIDE === 0 && offset < SEGMENT_COUNT * STRIDE ? 1 : 0)));
}

test("segments beyond the limit are merged, as few as necessary", async () => {
  const input = await assembleFields(`(memory (export "memory") 50)
    ${generateLines(SEGMENT_COUNT, (index) => `(data (i32.const ${index * STRIDE}) "\\01")`)}`);
  assert.ok(!WebAssembly.validate(input));
  for (const level of ["O1", "Os", "Oz"]) {
    const { bytes } = await optimize(input, { level });
    assertMemoryImage(bytes);
    assert.ok(bytes.length < input.length * 1.05);
  }
});

test("memories share the limit on segments, and the shortest gaps across all memories are filled", async () => {
  const formatSegments = (memory, stride) =>
    generateLines(60_000, (index) => `(data (memory ${memory}) (i32.const ${index * stride}) "\\01")`);
  const input = await assembleFields(
    `(memory (export "wide") 300) (memory (export "narrow") 2) ${formatSegments(0, 300)} ${formatSegments(1, 2)}`,
  );
  const { bytes } = await optimize(input, { level: "Oz" });
  const { wide, narrow } = instantiateWithHost(bytes);
  const sumBytes = (memory) => new Uint8Array(memory.buffer).reduce((total, byte) => total + byte);
  assertEqual([sumBytes(wide), sumBytes(narrow), bytes.length < input.length], [60_000, 60_000, true]);
});

test("data with more nonzero ranges than the segment limit is still packed", async () => {
  const input = await assembleFields(`(memory (export "memory") 50)
    (data (i32.const 0) "${`\\01${"\\00".repeat(STRIDE - 1)}`.repeat(SEGMENT_COUNT)}")`);
  const { bytes } = await optimize(input, { level: "Oz" });
  assertMemoryImage(bytes);
  assert.ok(bytes.length < input.length * 0.3);
});

test("tables with one entry at a large index use little memory", async () => {
  const input = await assembleFields(`(func $seven (result i32) (i32.const 7))
    ${generateLines(300, (table) => `(table 1000001 funcref) (elem (table ${table}) (i32.const 1000000) func $seven)`)}
    (func (export "f") (result i32) (call_indirect 299 (result i32) (i32.const 1000000)))
    (func (export "never") ${generateLines(300, (table) => `(drop (call_indirect ${table} (result i32) (i32.const 1000000)))`)})`);
  const optimizer = createOptimizer({ memoryLimit: 32 * 2 ** 20 });
  const { bytes } = await optimizer.optimize(input).finally(() => optimizer.dispose());
  assertEqual(instantiateWithHost(bytes).f(), 7);
});
