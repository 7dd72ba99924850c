import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { transpile } from "@bytecodealliance/jco";
import { createDirectory, importInstalled } from "../support/installed.mjs";
import { appendCustomSection, assembleWat, encodeLeb } from "../support/modules.mjs";

const { optimize } = await importInstalled("wasm-whittle");

const deadCode = `(func $waste (result i32) ${"(drop (i32.const 123456))".repeat(40)} (i32.const 0))`;
const component = await assembleWat(`(component
  (component $inner
    (core module $library ${deadCode}
      (func (export "twice") (param i32) (result i32) (i32.mul (local.get 0) (i32.const 2)))
      (func (export "spare")))
    (core module $main
      (import "library" "spare" (func))
      (import "library" "twice" (func $twice (param i32) (result i32)))
      ${deadCode}
      (func (export "next") (param i32) (result i32) (i32.add (call $twice (local.get 0)) (i32.const 1))))
    (core instance $library (instantiate $library))
    (core instance $main (instantiate $main (with "library" (instance $library))))
    (func (export "next") (param "n" u32) (result u32) (canon lift (core func $main "next"))))
  (core module $outer ${deadCode} (func (export "seven") (result i32) (i32.add (i32.const 3) (i32.const 4))))
  (core instance $outer (instantiate $outer))
  (instance $inner (instantiate $inner))
  (export "next" (func $inner "next"))
  (func (export "seven") (result u32) (canon lift (core func $outer "seven"))))`);

/** Parses the top-level sections of a component. */
function parseSections(bytes) {
  const sections = [];
  for (let offset = 8; offset < bytes.length;) {
    const id = bytes[offset++];
    let size = 0;
    for (let shift = 0, more = true; more; shift += 7) {
      more = bytes[offset] >= 0x80;
      size |= (bytes[offset++] & 0x7f) << shift;
    }
    sections.push({ id, payload: bytes.subarray(offset, offset + size) });
    offset += size;
  }
  return sections;
}

test("an optimized component runs through jco", async () => {
  const { bytes, report } = await optimize(component);
  assert.ok(bytes.length < component.length - 3 * 200);
  assert.deepEqual([report.inputSize, report.outputSize], [component.length, bytes.length]);

  const { files } = await transpile(bytes, { name: "app", noTypescript: true });
  const { next, seven } = await import(pathToFileURL(join(createDirectory(files), "app.js")));
  assert.deepEqual([next(20), seven()], [41, 7]);
});

test("each core module is optimized as it would be alone, and nothing else changes", async () => {
  let moduleCount = 0;
  async function assertComponentOptimized(before, after) {
    const [expected, actual] = [parseSections(before), parseSections(after)];
    assert.deepEqual(
      actual.map(({ id }) => id),
      expected.map(({ id }) => id),
    );
    for (const [index, { id, payload }] of expected.entries()) {
      moduleCount += id === 1 ? 1 : 0;
      if (id === 4) await assertComponentOptimized(payload, actual[index].payload);
      else assert.deepEqual(actual[index].payload, id === 1 ? (await optimize(payload)).bytes : payload);
    }
  }
  const tagged = appendCustomSection(component, "note", "kept");
  await assertComponentOptimized(tagged, (await optimize(tagged)).bytes);
  assert.equal(moduleCount, 3);
});

test("an error in a core module has an offset in the component", async () => {
  const invalid = await assembleWat("(component (core module (func (result i32))))");
  await assert.rejects(optimize(invalid), {
    code: "invalid",
    offset: invalid.length - 1,
    message: /core module at offset 10/,
  });
  await assert.rejects(optimize(component.subarray(0, 100)), { code: "malformed", message: /truncated/ });
});

test("components may nest to any depth", async () => {
  const header = [0, 0x61, 0x73, 0x6d, 0x0d, 0, 1, 0];
  const layers = [header];
  for (let size = header.length; layers.length < 50_000; size += layers.at(-1).length)
    layers.push([...header, 4, ...encodeLeb(size)]);
  const deep = Uint8Array.from(layers.reverse().flat());
  assert.deepEqual((await optimize(deep)).bytes, deep);
});

test("a module-specific policy field is rejected for a component", async () => {
  await assert.rejects(optimize(component, { keepExports: ["next"] }), { code: "policy", message: /is a component/ });
});
