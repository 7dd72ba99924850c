import assert from "node:assert/strict";
import { test } from "node:test";
import { importInstalled } from "../support/installed.mjs";
import { assembleWat } from "../support/modules.mjs";

const { optimize } = await importInstalled("wasm-whittle");

test("the merged origins of identical functions that are inlined do not grow quadratically", async () => {
  const functionCount = 3000;
  const repeatText = (formatItem) => Array.from({ length: functionCount }, (_, index) => formatItem(index)).join("");
  const input = await assembleWat(`(module (import "env" "log" (func $log (param i32))) (memory 1)
    ${repeatText((index) => `(func $load${index} (param i32) (result i32) (i32.load (local.get 0)))`)}
    (func (export "f") (param i32) ${repeatText((index) => `(call $log (call $load${index} (local.get 0)))`)}))`);
  const { debugCopy } = await optimize(input, { level: "O3", debugCopy: true });
  const tripleCount = debugCopy.mergedOrigins.length / 3;
  assert.ok(tripleCount > 2 ** 18, "the module must exhaust the budget");
  assert.ok(tripleCount < 2 ** 19, `${tripleCount} triples`);
});
