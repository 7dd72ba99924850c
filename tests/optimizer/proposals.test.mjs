// Tests proposals that Node's V8 does not implement yet. The modules run in wabt's interpreter, or in V8 once their
// text is rewritten without the proposal.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { parse, print } from "@bytecodealliance/jco";
import { inspect, optimize } from "../../npm/dist/index.js";
import { assembleFields, assertEqual, forEachOutput } from "../support/harness.mjs";

const directory = mkdtempSync(join(tmpdir(), "whittle-proposals-"));
after(() => rmSync(directory, { recursive: true }));

/** Runs `bytes` in wabt's interpreter with `feature` enabled. Returns one line with the result of each export. */
function runInInterpreter(bytes, feature) {
  const file = join(directory, "module.wasm");
  writeFileSync(file, bytes);
  const flags = [`--enable-${feature}`, "--run-all-exports"];
  const printed = execFileSync("wasm-interp", [file, ...flags], { encoding: "utf8" });
  return printed
    .replace(/error: .*/g, "trap")
    .trim()
    .split("\n");
}

function testInInterpreter(name, feature, fields, expected, policy) {
  test(name, async () => {
    const input = await assembleFields(fields);
    assert.ok((await inspect(input)).features.includes(feature));
    await forEachOutput(input, (bytes) => assertEqual(runInInterpreter(bytes, feature), expected), policy);
  });
}

const instantiateWat = async (text, imports) =>
  (await WebAssembly.instantiate(await parse(text), imports)).instance.exports;

const join128 = (low, high) => (high << 64n) + BigInt.asUintN(64, low);
const WIDE = {
  add128: (a, b, c, d) => join128(a, b) + join128(c, d),
  sub128: (a, b, c, d) => join128(a, b) - join128(c, d),
  mul_wide_s: (a, b) => a * b,
  mul_wide_u: (a, b) => join128(a, 0n) * join128(b, 0n),
};

/**
 * Instantiates `bytes` with each wide-arithmetic instruction replaced by an indirect call to its emulation in `WIDE`.
 */
async function instantiateWithEmulation(bytes) {
  const names = Object.keys(WIDE);
  const formatSignature = (name) => `(param ${"i64 ".repeat(WIDE[name].length)}) (result i64 i64)`;
  const text = (await print(bytes))
    .replace(
      /i64\.(\w+128|mul_wide_.)/g,
      (_, name) => `i32.const ${names.indexOf(name)} call_indirect $wide ${formatSignature(name)}`,
    )
    .replace(/\)\s*$/, '(table $wide (export "wide") 4 funcref))');
  const exports = await instantiateWat(text);
  for (const [slot, name] of names.entries()) {
    const emulateInstruction = (...halves) => [0n, 64n].map((shift) => WIDE[name](...halves) >> shift);
    exports.wide.set(
      slot,
      (
        await instantiateWat(`(module (func (export "f") (import "js" "f") ${formatSignature(name)}))`, {
          js: { f: emulateInstruction },
        })
      ).f,
    );
  }
  return exports;
}

test("wide arithmetic keeps its results", async () => {
  const input = await assembleFields(`
    (func (export "add") (param i64) (result i64 i64) (i64.add128 (local.get 0) (i64.const 1) (i64.const 3) (i64.const 5)))
    (func (export "sub") (param i64) (result i64 i64) (i64.sub128 (i64.mul_wide_u (local.get 0) (i64.const 4)) (local.get 0) (i64.const 0)))
    (func (export "high") (param i64) (result i64) (local.set 0 (i64.mul_wide_s (local.get 0) (i64.const 2))) (drop) (local.get 0))
    (func (export "swapped") (param i64) (result i64) (local i64) (i64.mul_wide_u (local.get 0) (local.get 0))
      (local.set 0) (local.set 1) (i64.sub (local.get 0) (local.get 1)))`);
  assertEqual((await inspect(input)).features, ["multi-value", "wide-arithmetic"]);
  await forEachOutput(input, async (bytes) => {
    const { add, sub, high, swapped } = await instantiateWithEmulation(bytes);
    assertEqual([add(-1n), sub(-1n), high(-1n), swapped(-1n)], [[2n, 7n], [-3n, 2n], -1n, -3n]);
  });
});

const SMALL_MEMORY = `(memory 10 20 (pagesize 1)) (data (i32.const 6) "\\07")
  (func (export "inside") (result i32) (i32.load (i32.const 6)))
  (func (export "past") (drop (i32.load (i32.const 7))))
  (func (export "fill") (memory.fill (i32.const 0) (i32.const 1) (i32.const 11)))
  (func (export "untouched") (result i32) (i32.load8_u (i32.const 0)))
  (func (export "grown") (result i32) (drop (memory.grow (i32.const 1))) (i32.add (memory.size) (i32.load (i32.const 7))))`;
const SMALL_RESULTS = [
  "inside() => i32:7",
  "past() => trap",
  "fill() => trap",
  "untouched() => i32:0",
  "grown() => i32:11",
];
testInInterpreter("a memory with one-byte pages keeps its behaviour", "custom-page-sizes", SMALL_MEMORY, SMALL_RESULTS);
testInInterpreter(
  "a memory with one-byte pages keeps its behaviour without bulk memory",
  "custom-page-sizes",
  SMALL_MEMORY,
  SMALL_RESULTS,
  {
    lower: ["bulk-memory"],
  },
);

test("a segment past the end of a small memory still fails", async () => {
  const input = await assembleFields('(memory 10 (pagesize 1)) (data (i32.const 10) "\\00")');
  await forEachOutput(input, (bytes) => assert.ok(Buffer.from(bytes).includes(Buffer.from([0x41, 10, 0x0b, 1, 0]))));
});

/**
 * Expands each import group in `text` to separate imports. The printer emits one line for each item of a group, then
 * one line for the items' shared type, if any.
 */
function expandImportGroups(text) {
  return text.replace(/\(import ("\w+")\n(.*?)\n {2}\)/gs, (_, module, body) => {
    const lines = body.split("\n").map((line) => line.trim());
    const shared = lines.at(-1).startsWith("(item") ? "" : lines.pop();
    return lines.map((line) => `(import ${module} ${line.slice("(item".length, -1)} ${shared})`).join("\n");
  });
}

test("a module with compact imports keeps its behaviour, and does not grow", async () => {
  const names = Array.from({ length: 12 }, (_, index) => `n${index}`);
  const input =
    await assembleFields(`(import "library" ${names.map((name) => `(item "${name}")`).join("")} (func (param i32)))
    (import "other" (item "wide" (func (param i64))) (item "unused" (func)) (item "float" (func (param f32))))
    (func (export "f") ${names.map((_, index) => `(call ${index} (i32.const ${index}))`).join("")}
      (call 12 (i64.const 1)) (call 14 (f32.const 2)))`);
  const { features, imports } = await inspect(input);
  assertEqual([features, imports.length], [["compact-imports"], 15]);
  await forEachOutput(input, async (bytes) => {
    const log = [];
    const logger = new Proxy({}, { get: (_, name) => (value) => log.push(`${name} ${value}`) });
    (await instantiateWat(expandImportGroups(await print(bytes)), { library: logger, other: logger })).f();
    assertEqual(log, [...names.map((name, index) => `${name} ${index}`), "wide 1", "float 2"]);
    assert.ok(bytes.length <= input.length);
  });
});

/** Creates a module with one memory, one table, and one exported function whose body is `code`. */
const createModuleWithCode = (...code) =>
  Uint8Array.of(
    ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 1, 4, 1, 0x60, 0, 0, 3, 2, 1, 0, 4, 4, 1, 0x70, 0, 1, 5, 3, 1, 0, 1],
    ...[7, 5, 1, 1, 0x66, 0, 0, 10, code.length + 4, 1, code.length + 2, 0, ...code, 0x0b],
  );

for (const [proposal, input] of [
  ["acquire-release atomics", createModuleWithCode(0x41, 0, 0xfe, 0x10, 0x12, 1, 0, 0x1a)],
  ["acquire-release atomics", createModuleWithCode(0xfe, 3, 1)],
  ["multibyte array access", createModuleWithCode(0xd0, 0x71, 0x41, 0, 0x28, 0x22, 0, 0x1a)],
  ["strings", Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0, 14, 2, 0, 0)],
])
  test(`${proposal} are rejected by name`, () =>
    assert.rejects(optimize(input), { code: "unsupported", message: new RegExp(proposal) }));

for (const [feature, code] of [
  ["reference-types", [0x41, 0, 0x11, 0, 0x80, 0x80, 0]],
  ["multi-memory", [0x3f, 0x80, 0, 0x1a]],
  ["multi-memory", [0x41, 0, 0x28, 0x42, 0, 0, 0x1a]],
])
  test(`a non-minimal index encoding requires ${feature}, and its output does not`, async () => {
    const { bytes, report } = await optimize(createModuleWithCode(...code), { level: "O0" });
    assertEqual([(await inspect(createModuleWithCode(...code))).features, report.features], [[feature], [feature]]);
    assertEqual((await inspect(bytes)).features, []);
  });
