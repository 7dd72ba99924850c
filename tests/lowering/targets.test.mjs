// Tests `target` in every interface that accepts a policy, and the engine versions that `inspect` reports.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import browserslist from "browserslist";
import { resolveConfig } from "vite";
import { buildApp, createApp, runApp } from "../support/apps.mjs";
import { command, createDirectory, importInstalled } from "../support/installed.mjs";
import { assembleWat, instantiateExports } from "../support/modules.mjs";

const { createOptimizer, inspect, optimize } = await importInstalled("wasm-whittle");

const modern = await assembleWat(`(module (memory (export "memory") 1) (data (i32.const 0) "${"\\15".repeat(200)}")
  (func $lanes (result i32) (i8x16.extract_lane_u 3 (i8x16.add (v128.load (i32.const 0)) (v128.load (i32.const 16)))))
  (func (export "extend") (param i32) (result i32) (i32.extend8_s (local.get 0)))
  (func (export "answer") (result i32) (return_call $lanes)))`);
const withGC = await assembleWat(`(module (type $box (struct (field i32))) (func (export "plain"))
  (func $boxed (export "boxed") (result anyref) (struct.new_default $box)))`);

const listFeatures = async (bytes) => (await inspect(bytes)).features.toSorted();

function runWhittle(input, ...args) {
  const cwd = createDirectory({ "in.wasm": input });
  const { status, stderr } = spawnSync(command, ["in.wasm", "-o", "out.wasm", ...args], { cwd, encoding: "utf8" });
  const output = join(cwd, "out.wasm");
  return { status, stderr, bytes: existsSync(output) ? readFileSync(output) : undefined };
}

test("a target lowers exactly the features that one of its engines lacks", async () => {
  const cases = [
    [["safari18.2"], []],
    [["safari16.4"], ["tail-call"]],
    [["safari16.3"], ["simd", "tail-call"]],
    [
      ["chrome120", "safari14"],
      ["sign-ext", "simd", "tail-call"],
    ],
    [["es2020", "node18"], ["tail-call"]],
    ["chrome120,firefox100", ["tail-call"]],
  ];
  for (const [target, lowered] of cases) {
    const { bytes, report } = await optimize(modern, { level: "O0", target });
    const remaining = ["sign-ext", "simd", "tail-call"].filter((feature) => !lowered.includes(feature));
    assert.deepEqual([...new Set(report.lowered.map(({ lowering }) => lowering))].sort(), lowered, `${target}`);
    assert.deepEqual([await listFeatures(bytes), instantiateExports(bytes).answer()], [remaining, 42], `${target}`);
  }
});

test("a target that supports every feature changes no byte", async () => {
  const { bytes } = await optimize(modern);
  for (const target of [[], ["chrome130"], "esnext", "safari TP"])
    assert.deepEqual((await optimize(modern, { target })).bytes, bytes);
});

test("a worker and the command produce the same bytes as the API", async (context) => {
  const policy = { target: ["safari15", "chrome90"] };
  const { bytes } = await optimize(modern, policy);
  const optimizer = await createOptimizer();
  context.after(() => optimizer.dispose());
  assert.deepEqual((await optimizer.optimize(modern, policy)).bytes, bytes);
  assert.deepEqual(runWhittle(modern, "--target", "safari15,chrome90").bytes, Buffer.from(bytes));
  await assert.rejects(optimizer.optimize(withGC, policy), { code: "target", function: 1 });
  assert.equal((await optimizer.inspect(modern)).engines.safari, "18.2");
});

test("a plugin meets its target, or fails the build", async () => {
  const options = { policy: { target: ["safari15"] } };
  const root = createApp({ "a.wasm": modern });
  const { modules } = await buildApp("webpack", root, options);
  assert.deepEqual([await listFeatures([...modules.values()][0]), runApp(root)], [["sign-ext"], "42"]);
  const large = await assembleWat(`(module (memory 1) (data (i32.const 0) "${"x".repeat(600)}")
    (func (export "answer") (param v128) (result i32) (i32.load (i32x4.extract_lane 0 (local.get 0)))))`);
  await assert.rejects(
    buildApp("webpack", createApp({ "a.wasm": large }), options),
    /uses simd, which safari 15 lacks/,
  );
});

test("an unlowerable feature is reported with the engine, the first supporting version and the function", async () => {
  const message = /function 1 .*boxed.* uses gc, which safari 17 lacks; safari 18\.2 has it/;
  await assert.rejects(optimize(withGC, { target: ["chrome130", "safari17"] }), {
    code: "target",
    function: 1,
    message,
  });
  const { status, stderr, bytes } = runWhittle(withGC, "--target=safari17");
  assert.deepEqual([status, bytes], [1, undefined]);
  assert.match(stderr, message);
  await assert.rejects(optimize(modern, { target: ["safari10"] }), { code: "target", message: /safari 11 has it/ });
});

test("a feature that optimization removes does not fail a target", async () => {
  const { bytes } = await optimize(withGC, { target: ["safari15"], keepExports: ["plain"] });
  assert.deepEqual(await listFeatures(bytes), []);
});

test("a misspelt target is rejected, with the right spelling", async () => {
  for (const target of [["safari"], ["safari15.x"], ["chrome tp"], [15]])
    await assert.rejects(optimize(modern, { target }), { code: "policy", message: /one of chrome, .*"safari15.2"/ });
  await assert.rejects(optimize(modern, { target: { safari: 15 } }), { code: "policy", message: /must be a list/ });
  assert.equal(runWhittle(modern, "--target=safary15").status, 2);
});

test("an unusable target is rejected with its cause", async () => {
  const cases = [
    ["", /is empty/],
    [[" , "], /is empty/],
    [["safari15", ""], /is empty/],
    ["es2022", /"es2022", a version of JavaScript/],
    ["ie11", /no version of ie supports WebAssembly/],
    [["chrome 120", "op_mini all"], /no version of op_mini supports WebAssembly/],
    ["kaios 3.0-3.1", /no data on the WebAssembly features of kaios/],
    ["defaults", /Browserslist query/],
    ["last 2 versions", /"last 2 versions", which is a Browserslist query/],
    ["> 0.5%", /Browserslist query/],
  ];
  for (const [target, message] of cases)
    await assert.rejects(optimize(modern, { target }), { code: "policy", message });
  for (const args of [["--target="], ["--target", ""], ["--target", ","]]) {
    const { status, stderr, bytes } = runWhittle(modern, ...args);
    assert.deepEqual([status, bytes], [2, undefined]);
    assert.match(stderr, /is empty/);
  }
});

async function listLowerings(target) {
  const { report } = await optimize(modern, { level: "O0", target });
  return [...new Set(report.lowered.map(({ lowering }) => lowering))].sort();
}

test("a target may use the syntax of Browserslist", async () => {
  const cases = [
    ["ios_saf 16", ["simd", "tail-call"]],
    ["ios_saf 16.3-16.4", ["simd", "tail-call"]],
    ["safari 15.2-15.3", ["simd", "tail-call"]],
    ["Safari 18.2, iOS 16.4,", ["tail-call"]],
    ["safari 18.2 chrome111", ["tail-call"]],
    ["and_chr 112\r\nand_ff 121\r\n", []],
    ["samsung 15.0", ["simd", "tail-call"]],
    ["op_mob 73", ["tail-call"]],
    ["android 112", []],
    ["FF >= 120", ["tail-call"]],
    ["node v18.0.0", ["tail-call"]],
    [["safari TP", "safari 16.4", "safari 18.2"], ["tail-call"]],
  ];
  for (const [target, expected] of cases) assert.deepEqual(await listLowerings(target), expected, `${target}`);
});

test("each entry that Browserslist prints is parsed, or rejected for a reason other than its syntax", async () => {
  const entries = browserslist("last 2 versions, unreleased versions, last 1 node version");
  assert.ok(entries.length > 20);
  for (const entry of entries)
    await listLowerings(entry).catch(({ message }) => assert.match(message, /supports WebAssembly|no data/, entry));
});

test("baseline-widely-available matches the installed Vite's definition", async () => {
  const { build: viteOptions } = await resolveConfig({ configFile: false }, "build");
  // The message lists every engine of the target with its version.
  const input = await assembleWat('(module (memory (export "memory") 1 (pagesize 1)))');
  const getMessage = (target) => optimize(input, { target }).then(assert.fail, ({ message }) => message);
  const message = await getMessage("baseline-widely-available");
  assert.equal(message, await getMessage(viteOptions.target));
  assert.match(message, /chrome \d+, edge \d+.* lack; .*No version of chrome, edge.* supports this module$/);
});

test("an i64 in an import or an export requires BigInt integration", async () => {
  const fields = [
    '(func (export "f") (param i64))',
    '(func (export "f") (result i64) (i64.const 1))',
    '(import "host" "f" (func (param i64))) (func (export "f") (call 0 (i64.const 1)))',
    '(global (export "g") i64 (i64.const 1))',
    '(import "host" "g" (global i64)) (func (export "f") (result i32) (i32.wrap_i64 (global.get 0)))',
    '(tag (export "t") (param i64))',
  ];
  for (const field of fields) {
    const input = await assembleWat(`(module ${field})`);
    const message = /uses bigint-integration, which safari 14 lacks; safari 14\.1 has it/;
    await assert.rejects(optimize(input, { target: "safari14" }), { code: "target", message }, field);
    assert.deepEqual((await optimize(input, { level: "O0", target: "safari15.2" })).report.warnings, [], field);
    assert.ok((await inspect(input)).neededFeatures.includes("bigint-integration"), field);
  }
  const { engines, engineFeatures } = await inspect(await assembleWat(`(module ${fields[0]})`));
  assert.deepEqual([engines.chrome, engines.node, engineFeatures.chrome], ["85", "15", "bigint-integration"]);
});

test("an i64 function warns only if JavaScript can read it from a table", async () => {
  for (const [tableExport, expectedWarnings] of [
    ["", /^$/],
    ['(export "table")', /function 0 .*i64.*bigint-integration, which safari 13 lacks/],
  ]) {
    const input = await assembleWat(`(module (table ${tableExport} funcref (elem $square))
      (func $square (param i64) (result i64) (i64.mul (local.get 0) (local.get 0)))
      (func (export "run") (param i32) (result i32)
        (i32.wrap_i64 (call_indirect (param i64) (result i64) (i64.const 7) (local.get 0)))))`);
    const { bytes, report } = await optimize(input, { level: "O0", target: "safari13" });
    assert.equal(instantiateExports(bytes).run(0), 49);
    assert.match(report.warnings.join(), expectedWarnings);
  }
});

test("an import from wasm:js-string requires the string builtins", async () => {
  const input = await assembleWat(`(module (import "wasm:js-string" "length" (func (param externref) (result i32)))
    (func (export "measure") (param externref) (result i32) (call 0 (local.get 0))))`);
  const message = /"length" uses js-string-builtins, which safari 18\.2 lacks; safari 26\.2 has it/;
  await assert.rejects(optimize(input, { target: "safari18.2" }), { code: "target", message });
  const { bytes } = await optimize(input, { target: "chrome130,node24" });
  const { instance } = await WebAssembly.instantiate(bytes, {}, { builtins: ["js-string"] });
  assert.equal(instance.exports.measure("four"), 4);
  assert.equal((await inspect(input)).engineFeatures.firefox, "js-string-builtins");
});

test("an error names every missing feature, and a minimum target that succeeds", async () => {
  const input = await assembleWat(`(module (memory (export "memory") 1 1 shared) (type $box (struct))
    (func (export "wide") (param i64)) (func (export "boxed") (result anyref) (struct.new_default $box))
    (func (export "extend") (param i32) (result i32) (i32.extend8_s (local.get 0))))`);
  const { message } = await optimize(input, { target: "safari13,chrome90,firefox130" }).then(assert.fail, Object);
  assert.deepEqual(
    Array.from(message.matchAll(/ uses ([\w-]+),/g), ([, feature]) => feature),
    ["bigint-integration", "threads", "gc", "function-references", "reference-types"],
  );
  const [, minimumTarget] = /The minimum target is (.*)$/.exec(message);
  assert.equal(minimumTarget, "safari 18.2, chrome 119");
  assert.equal(instantiateExports((await optimize(input, { target: minimumTarget })).bytes).extend(255), -1);
});

test("the corrections to MDN's versions apply to inspect and to target", async () => {
  const cases = [
    ['(func (export "f") (param externref))', "safari", "15", "14.1"],
    ['(func (export "f") (param externref))', "ios", "15", "14.5"],
    ['(func (export "f") (param exnref))', "node", "24.15", "24.14"],
    ['(memory (export "m") 1 1 shared)', "node", "16.4", "16.3"],
    ['(memory (export "m") 1 1 shared)', "deno", "1.9", "1.8"],
  ];
  for (const [field, engine, firstVersion, previousVersion] of cases) {
    const input = await assembleWat(`(module ${field})`);
    assert.equal((await inspect(input)).engines[engine], firstVersion);
    assert.ok(WebAssembly.validate((await optimize(input, { target: engine + firstVersion })).bytes));
    await assert.rejects(optimize(input, { target: engine + previousVersion }), { code: "target" });
  }
});

test("inspect reports each engine's minimum version, and the feature that determines it", async () => {
  const getMinimumVersion = async (bytes, engine) => {
    const { engines, engineFeatures } = await inspect(bytes);
    return [engines[engine], engineFeatures[engine]];
  };
  assert.deepEqual(await getMinimumVersion(modern, "chrome"), ["112", "tail-call"]);
  assert.deepEqual(await getMinimumVersion((await optimize(modern, { lower: ["tail-call"] })).bytes, "safari"), [
    "16.4",
    "simd",
  ]);
  assert.deepEqual(await getMinimumVersion(await assembleWat("(module)"), "safari"), ["11", null]);
  assert.deepEqual(await getMinimumVersion(await assembleWat("(module (memory 1 (pagesize 1)))"), "safari"), [
    null,
    "custom-page-sizes",
  ]);
});

test("inspect reports the caveats of translation to JavaScript", async () => {
  const input = await assembleWat(
    '(module (func (export "f") (param f64) (result i64) (i64.trunc_sat_f64_s (local.get 0))))',
  );
  assert.match((await inspect(input)).javascriptCaveats.join("\n"), /trunc_sat.*\n.*i64/);
  assert.deepEqual((await inspect(modern)).javascriptCaveats, []);
});

test("wasm-opt's --emit-exnref produces try_table", async () => {
  const input = await assembleWat(`(module (import "host" "callHost" (func $callHost))
    (func (export "f") (result i32) try (result i32) (call $callHost) (i32.const 0) catch_all (i32.const 1) end))`);
  for (const option of ["--emit-exnref", "--translate-to-exnref"]) {
    const { bytes } = runWhittle(input, option);
    assert.deepEqual(await listFeatures(bytes), ["exceptions"]);
    assert.equal(instantiateExports(bytes, { host: { callHost: assert.fail } }).f(), 1);
  }
});
