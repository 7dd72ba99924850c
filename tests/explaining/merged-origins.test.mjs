// Tests that a debug copy identifies each copy of an instruction after inlining and merging.
import assert from "node:assert/strict";
import { test } from "node:test";
import { importInstalled } from "../support/installed.mjs";
import { assembleWat } from "../support/modules.mjs";

const { disassemble, optimize } = await importInstalled("wasm-whittle");

const formatCaller = (name) => `(func $${name} (export "${name}") (param i32)
  (loop (call $log (call $scale (i32.load (local.get 0)) (i32.const 8))) (br_if 0 (i32.load offset=4 (local.get 0)))))`;
const input = await assembleWat(`(module (import "env" "log" (func $log (param i32))) (memory (export "memory") 1)
  (func $scale (param i32 i32) (result i32) (i32.mul (local.get 0) (local.get 1)))
  ${formatCaller("one")} ${formatCaller("two")}
  (func (export "three") (param i32) (result i32) (call $scale (local.get 0) (local.get 0))))`);
const { report, debugCopy } = await optimize(input, { level: "Oz", report: "full", debugCopy: true });

async function findOffset(functionIndex, instruction) {
  const { lines, offsets } = await disassemble(input, functionIndex);
  return offsets[lines.findIndex((line) => line.trim() === instruction)];
}

test("a site in inlined code has the offset of the inlined call", async () => {
  const [site] = report.rewrites.find(({ id }) => id === "mul-power-of-two").sites;
  assert.equal(site.offset, await findOffset(1, "i32.mul"));
  assert.deepEqual(site.inlinedAt, [await findOffset(site.function, "call $scale")]);
});

test("an instruction of a merged function is an origin of the instruction that replaces it", async () => {
  const mergedIndex = report.functions.findIndex(({ fate }) => fate === "merged");
  const { origins, mergedOrigins } = debugCopy;
  const offset = await findOffset(mergedIndex, "call $log");
  const start = mergedOrigins.findIndex((value, index) => index % 3 === 1 && value === offset) - 1;
  const expectedOrigin = await findOffset(report.functions[mergedIndex].mergedInto, "call $log");
  assert.equal(origins[2 * mergedOrigins[start] + 1], expectedOrigin);
});
