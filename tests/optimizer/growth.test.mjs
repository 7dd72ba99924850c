// Optimization must not significantly increase a function's local count or the file size.
import assert from "node:assert/strict";
import { test } from "node:test";
import { print } from "@bytecodealliance/jco";
import { optimize } from "../../npm/dist/index.js";
import { assembleFields, assertEqual, generateLines, instantiateWithHost } from "../support/harness.mjs";

const HOST = '(import "host" "next" (func $next (result i32))) (import "host" "log" (func $log (param i32 i32 i32)))';

function collectLog(bytes) {
  const log = [];
  let callCount = 0;
  const host = { next: () => callCount++ % 3, log: (...values) => log.push(values) };
  const { f } = instantiateWithHost(bytes, host);
  for (const argument of [0, 1, 2, 17, 1000]) f(argument);
  return log;
}

/**
 * Tests that `body` is optimized to at most `maxLocalCount` locals. `size-guard` is disabled, so that a level cannot
 * hide a regression by falling back to the input.
 */
function testLocalLimit(name, maxLocalCount, body) {
  test(name, async () => {
    const input = await assembleFields(`${HOST} (func (export "f") (param $state i32) (local $x i32) ${body})`);
    for (const level of ["O1", "O2", "Os", "Oz"]) {
      const { bytes } = await optimize(input, { level, disable: ["size-guard", "outline"] });
      assertEqual(collectLog(bytes), collectLog(input), level);
      const localCount = (await print(bytes)).match(/\(local ([^)]*)\)/)?.[1].split(" ").length ?? 0;
      assert.ok(localCount <= maxLocalCount, `${level} has ${localCount} locals`);
      assert.ok(bytes.length <= input.length, `${level} has ${bytes.length} bytes`);
    }
  });
}

testLocalLimit(
  "a repeatedly zeroed local is not split into many locals",
  3,
  `(local.set $x (i32.const 0)) (if (call $next) (then (local.set $x (call $next)) (drop (call $next))))
  (call $log (local.get $x) (local.get $x) (local.get $state)) (call $log (local.get $x) (local.get $x) (local.get $x))`.repeat(
    200,
  ),
);

const STEPS = 40;
testLocalLimit(
  "block results stay on the stack in a function with many resume points",
  0,
  `${"(block (result i32 i32 i32) (block ".repeat(STEPS)}
    (block (br_table 0 ${generateLines(STEPS, (step) => 2 * step + 1)} (local.get $state)))
  ${generateLines(
    STEPS,
    (step) =>
      `(br 1 (call $next) (call $next) (call $next))) (i32.const 0) (i32.const ${step}) (i32.const 0)) (call $log)`,
  )}`,
);

test("Os adds few zero bytes to the data segments", async () => {
  const input = await assembleFields(`(memory (export "memory") 4)
    ${generateLines(1000, (index) => `(data (i32.const ${index * 150}) "piece ${index * 7919}")`)}`);
  const readMemory = (bytes) => Buffer.from(instantiateWithHost(bytes).memory.buffer);
  for (const level of ["O1", "O3", "Os"]) {
    const { bytes } = await optimize(input, { level, disable: ["size-guard"] });
    assert.ok(readMemory(bytes).equals(readMemory(input)));
    assert.ok(bytes.length <= input.length * (level === "Os" ? 1.01 : 1), `${level} has ${bytes.length} bytes`);
  }
});

test("savings in the code are kept regardless of the data size", async () => {
  const noise = generateLines(
    20_000,
    (index) => `"\\${((Math.imul(index, index * 2654435761) >>> 24) | 16).toString(16)}"`,
  );
  const input = await assembleFields(`(memory (export "memory") 1) (data (i32.const 0) ${noise})
    (func (export "f") (result i32) (i32.const 0) ${generateLines(30, (index) => `(i32.add (i32.const ${index * 31}))`)})`);
  const { bytes, report } = await optimize(input);
  assertEqual([instantiateWithHost(bytes).f(), report.warnings], [13_485, []]);
  assert.ok(bytes.length < input.length - 100);
});

test("preserved code keeps its data count section, since any change could increase the compressed size", async () => {
  const { bytes: best } = await optimize(
    await assembleFields(`(memory (export "memory") 1) (data (i32.const 0) "text")`),
  );
  const dataCount = [12, 1, 1];
  const data = best.lastIndexOf(11, -8);
  const input = Uint8Array.of(...best.subarray(0, data), ...dataCount, ...best.subarray(data));
  assertEqual([WebAssembly.validate(input), (await optimize(input, { level: "O0" })).bytes], [true, input]);
  assertEqual((await optimize(input, { level: "Oz" })).bytes, best);
});
