// Tests the code that lowering adds and preserves, its report, and the predictions of `inspect`.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { print } from "@bytecodealliance/jco";
import { command, importInstalled } from "../support/installed.mjs";
import { appendCustomSection, assembleWat, getCustomSection, instantiateExports } from "../support/modules.mjs";

const { createOptimizer, inspect, optimize } = await importInstalled("wasm-whittle");

async function lowerFields(fields, lower, policy = {}) {
  const input = await assembleWat(`(module $named ${fields})`);
  const { bytes, report } = await optimize(input, { level: "O0", debug: "names", lower, ...policy });
  return { input, bytes, report, text: await print(bytes) };
}

const formatBinaryFunction = (name, right = "(local.get 1)") =>
  `(func (export "${name}") (param i64 i64) (result i64) (i64.${name} (local.get 0) ${right}))`;

test("only the helpers that are needed are linked, each once", async () => {
  const { text } = await lowerFields(
    formatBinaryFunction("mul") + formatBinaryFunction("div_u") + formatBinaryFunction("extend8_s", ""),
    ["js"],
  );
  const helpers = [...text.matchAll(/\(func \$whittle\.(\S+)/g)].map(([, name]) => name);
  assert.deepEqual(helpers.sort(), ["divide", "i64.div_u", "i64.mul"]);
  assert.doesNotMatch(text, /\((import|memory|global)/);
  assert.match(text, /i64\.extend8_s/);
});

test("a constant operand needs no helper", async () => {
  const constants = { mul: 24, div_s: 8, div_u: 8, rem_s: 8, rem_u: 8, rotl: 13 };
  const fields = Object.entries(constants).map(([name, value]) => formatBinaryFunction(name, `(i64.const ${value})`));
  assert.doesNotMatch((await lowerFields(fields.join(""), ["js"])).text, /call/);
});

test("only an unaligned float access is lowered to an integer access", async () => {
  const { bytes, text } = await lowerFields(
    `(memory 1) (func (export "f") (param f64) (result f32)
      (f64.store offset=1 align=4 (i32.const 0) (local.get 0)) (f32.store (i32.const 16) (f32.load align=1 (i32.const 5)))
      (f32.load (i32.const 16)))`,
    ["js"],
  );
  assert.deepEqual(text.match(/[if]\d+\.(load|store)/g), ["i64.store", "i32.load", "f32.store", "f32.load"]);
  assert.equal(instantiateExports(bytes).f(2), 2);
});

test("the report lists each v128.const that was replaced, in code and in globals", async () => {
  const fields = `(import "env" "use" (func $use (param v128))) (global (mut v128) (v128.const i64x2 1 2))
    (func (export "f") (result i64) (call $use (v128.const i64x2 3 4))
      (i64x2.extract_lane 0 (i64x2.add (global.get 0) (v128.const i64x2 5 6))))`;
  const { input, report, text } = await lowerFields(fields, ["simd"], { report: "full" });
  const { count, sites } = report.lowered.find(({ operation }) => operation === "v128.const");
  assert.equal(count + (text.match(/v128\.const/g)?.length ?? 0), 3);
  const firstImmediateByte = 2;
  assert.deepEqual(
    [sites[0], sites.at(-1)].map((site) => [site.function, input[site.offset + firstImmediateByte], site.after]),
    [
      [undefined, 1, "i64.const 1\ni64.const 2"],
      [1, 5, "i64.const 5\ni64.const 6"],
    ],
  );
});

test("the report has each operation's count, reason, replacement, cost and sites", async () => {
  const fields = `${formatBinaryFunction("mul")} (func (export "times8") (param i64) (result i64) (i64.mul (local.get 0) (i64.const 8)))`;
  const { input, report } = await lowerFields(fields, ["js"], { report: "full" });
  const [{ reason, bytes, sites, ...entry }, ...others] = report.lowered;
  const replacement = "a call to a helper; a short form for a constant operand";
  assert.deepEqual([entry, others], [{ operation: "i64.mul", lowering: "js", count: 2, replacement }, []]);
  assert.match(reason, /64-bit product/);
  assert.deepEqual(
    sites.map((site) => [site.function, input[site.offset], site.before, site.after]),
    [
      [0, 0x7e, "i64.mul", "call $whittle.i64.mul"],
      [1, 0x7e, "i64.const 8\ni64.mul", "i64.const 3\ni64.shl"],
    ],
  );
  const brief = await optimize(input, { level: "O0", lower: ["js"] });
  assert.equal(brief.report.lowered[0].sites, undefined);
  const plain = await optimize(input, { level: "O0" });
  assert.ok(Math.abs(brief.bytes.length - plain.bytes.length - bytes) <= 8, `${bytes}`);
});

test("a product in a constant expression is folded, or else reported", async () => {
  const { bytes, report, text } = await lowerFields(
    `(import "host" "base" (global $base i64)) (global $three i64 (i64.const 3))
    (global (export "known") i64 (i64.mul (i64.add (global.get $three) (i64.const 1)) (i64.const -5)))
    (global $scaled (export "scaled") i64 (i64.mul (global.get $base) (i64.const 3)))`,
    ["js"],
  );
  const { known, scaled } = instantiateExports(bytes, { host: { base: 7n } });
  assert.deepEqual([known.value, scaled.value, text.match(/i64\.mul/g).length], [-20n, 21n, 1]);
  assert.match(report.warnings.join(), /^i64\.mul stays in global 3 "scaled": /);
});

test("a passive segment is lowered to code, never to an active segment", async () => {
  const { bytes, text } = await lowerFields(
    `(memory (export "memory") 1) (data $unused "gone") (data $text "passive") (data (i32.const 16) "active") (elem func $f)
    (func $f (export "f") (memory.init $text (i32.const 1) (i32.const 4) (i32.const 3)))`,
    ["bulk-memory"],
  );
  assert.deepEqual(text.match(/\((data|elem).*/g), ['(data (;0;) (i32.const 16) "active")']);
  assert.deepEqual((await inspect(bytes)).features, []);
  const { f, memory } = instantiateExports(bytes);
  const readPrefix = () => Buffer.from(memory.buffer, 0, 5).toString();
  assert.equal(readPrefix(), "\0\0\0\0\0");
  f();
  assert.equal(readPrefix(), "\0ive\0");
});

const UNLOWERABLE_FIELDS = `(type $bytes (array i8)) (memory 1) (table 1 funcref) (data $text "abc")
  (func $copier (export "copier") (table.copy (i32.const 0) (i32.const 0) (i32.const 1)))
  (func $reader (export "reader") (result i32) (array.len (array.new_data $bytes $text (i32.const 0) (i32.const 3))))
  (func $dropper (export "dropper") (memory.init $text (i32.const 0) (i32.const 0) (i32.const 3)) (data.drop $text))`;

test("table operations and segments that GC instructions read are not lowered, with a warning", async () => {
  const { bytes, report, text } = await lowerFields(UNLOWERABLE_FIELDS, ["bulk-memory"]);
  assert.deepEqual(
    report.warnings.map((warning) => warning.split(":")[0]),
    [
      'table.copy stays in function 0 "copier"',
      'array.new_data stays in function 1 "reader"',
      'data.drop stays in function 2 "dropper"',
    ],
  );
  assert.doesNotMatch(text, /^ +memory\.init/m);
  const { reader, dropper } = instantiateExports(bytes);
  assert.equal(reader(), 3);
  dropper();
  for (const f of [reader, dropper]) assert.throws(f, WebAssembly.RuntimeError);
});

test("target_features loses the lowered features, and a malformed section is preserved", async () => {
  const encodeFeatures = (...entries) =>
    Buffer.from([
      entries.length,
      ...entries.flatMap((entry) => [entry.charCodeAt(0), entry.length - 1, ...Buffer.from(entry.slice(1))]),
    ]);
  const lowerSection = async (fields, payload) => {
    const input = appendCustomSection(await assembleWat(`(module ${fields})`), "target_features", payload);
    return getCustomSection((await optimize(input, { lower: ["sign-ext", "bulk-memory"] })).bytes, "target_features");
  };
  const all = encodeFeatures("+bulk-memory", "+bulk-memory-opt", "+nontrapping-fptoint", "+sign-ext");
  assert.deepEqual(await lowerSection("", all), encodeFeatures("+nontrapping-fptoint"));
  assert.deepEqual(
    await lowerSection(UNLOWERABLE_FIELDS, all),
    encodeFeatures("+bulk-memory", "+bulk-memory-opt", "+nontrapping-fptoint"),
  );
  assert.deepEqual(await lowerSection("", all.subarray(0, -1)), all.subarray(0, -1));
});

const INSPECTED =
  await assembleWat(`(module (import "host" "f" (func)) ${UNLOWERABLE_FIELDS} ${formatBinaryFunction("mul")}
  (func (@name "\\1b[2J") (drop (i32x4.splat (i32.extend8_s (i32.const 1))))))`);

test("inspect reports features, lowerable and unlowerable operations, and sizes", async () => {
  const copy = INSPECTED.slice();
  const { size, features, lowerable, notLowerable, javascriptBlockers, sections, functions } = await inspect(copy);
  const { report } = await optimize(INSPECTED, { level: "O0", lower: ["js", "sign-ext", "bulk-memory"] });
  assert.deepEqual(copy, INSPECTED);
  assert.deepEqual(
    [size, features, lowerable, notLowerable],
    [copy.length, report.features, report.lowered, report.warnings],
  );
  assert.deepEqual(
    lowerable.map((entry) => entry.operation),
    ["i64.mul", "i32.extend8_s", "memory.init"],
  );
  assert.deepEqual(javascriptBlockers, ["simd", "gc"]);
  assert.equal(
    sections.reduce((offset, section) => (section.offset === offset ? offset + section.size : NaN), 8),
    size,
  );
  assert.deepEqual(
    sections.slice(-2).map(({ name, custom }) => [name, custom]),
    [
      ["data", false],
      ["name", true],
    ],
  );
  const { index, name, offset, size: bodySize } = functions[3];
  assert.deepEqual(
    [index, name, [...copy.subarray(offset, offset + bodySize)]],
    [4, "mul", [0, 0x20, 0, 0x20, 1, 0x7e, 0x0b]],
  );
});

test("inspect accepts a component, works in a worker, and rejects the same inputs as optimize", async (context) => {
  const optimizer = createOptimizer();
  context.after(() => optimizer.dispose());
  const component = await assembleWat(
    `(component (core module ${formatBinaryFunction("mul")}) (component (core module ${formatBinaryFunction("mul")})))`,
  );
  const { lowerable, functions } = await optimizer.inspect(component);
  assert.deepEqual([lowerable[0].count, functions.map(({ offset }) => component[offset + 5])], [2, [0x7e, 0x7e]]);
  await assert.rejects(inspect(Buffer.from("<!doctype html>")), { name: "WhittleError", code: "wrong-file" });
});

test("whittle inspect prints a summary or JSON, with names escaped", async () => {
  const runInspect = (args, input = INSPECTED) => spawnSync(command, ["inspect", ...args], { input, encoding: "utf8" });
  const { stdout } = runInspect(["-"]);
  for (const line of [
    "such as wasm2js: simd, gc",
    "1  i64.mul (--lower js)",
    "table.copy stays",
    "function 5 \\u001b[2J",
  ])
    assert.ok(stdout.includes(line), stdout);
  assert.deepEqual(JSON.parse(runInspect(["--json", "-"]).stdout), await inspect(INSPECTED));
  assert.deepEqual([runInspect([]).status, runInspect(["-"], "text").status], [2, 1]);
});
