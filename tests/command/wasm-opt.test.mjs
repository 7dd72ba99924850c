// Tests the command as a drop-in replacement for wasm-opt.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { command, createDirectory, importInstalled } from "../support/installed.mjs";
import { assembleWat, getCustomSection, instantiateExports } from "../support/modules.mjs";

const { inspect } = await importInstalled("wasm-whittle");
const input = await assembleWat(`(module $app
  (type $box (struct (field i32)))
  (memory (export "memory") 1)
  (func $kotlin.wasm.internal.throwValue (param i32) (result i32) (i32.extend8_s (local.get 0)))
  (func $"get <noInline>" (param (ref $box)) (result i32) (struct.get $box 0 (local.get 0)))
  (func (export "run") (param i32 f32) (result i32)
    (memory.fill (i32.const 0) (local.get 0) (local.get 0))
    (i32.add
      (i32.trunc_sat_f32_s (local.get 1))
      (call $"get <noInline>" (struct.new $box (call $kotlin.wasm.internal.throwValue (local.get 0)))))))`);

const cwd = createDirectory({ A: '{"version":3,"sources":["a.ml"],"names":[],"mappings":"AAAA"}' });
fs.symlinkSync(command, join(cwd, "wasm-opt"));

function runWasmOpt(line) {
  fs.writeFileSync(join(cwd, "IN"), input);
  fs.rmSync(join(cwd, "OUT"), { force: true });
  return spawnSync(join(cwd, "wasm-opt"), line.split(/\s+/), { cwd, encoding: "utf8" });
}

function optimizeAndRunModule(line, output = "OUT") {
  const { status, stderr } = runWasmOpt(line);
  assert.equal(status, 0, stderr);
  const bytes = fs.readFileSync(join(cwd, output));
  assert.equal(instantiateExports(bytes).run(255, 43.5), 42);
  return bytes;
}

test("through a link it prints wasm-opt's version, and the package installs no such link", () => {
  assert.match(runWasmOpt("--version").stdout, /^wasm-opt version \d+ \(whittle [\d.]+\S*\)\n$/);
  assert.match(String(spawnSync(command, ["--version"]).stdout), /^whittle /);
  assert.ok(!fs.existsSync(join(dirname(command), "wasm-opt")));
});

const lines = {
  dioxus: `IN -Oz -o OUT --enable-reference-types --enable-bulk-memory --enable-mutable-globals
    --enable-nontrapping-float-to-int --memory-packing --strip-debug`,
  "cargo-leptos": "-Oz --enable-bulk-memory IN -o IN",
  dart2wasm: `--enable-gc --enable-reference-types --enable-multivalue --enable-exception-handling
    --enable-nontrapping-float-to-int --enable-sign-ext --enable-bulk-memory --enable-threads --no-inline=*<noInline>*
    --closed-world --traps-never-happen --type-unfinalizing -Os --type-ssa --gufa -Os --type-merging -Os
    --type-finalizing --minimize-rec-groups IN -o OUT`,
  Kotlin: `--enable-gc --enable-reference-types --enable-exception-handling --enable-bulk-memory
    --enable-nontrapping-float-to-int --closed-world --no-inline=kotlin.wasm.internal.throwValue
    --inline-functions-with-loops --traps-never-happen --fast-math --type-ssa -O3 -O3 --gufa -O3 --type-merging -O3 -Oz
    IN -o OUT`,
  wasm_of_ocaml: `--enable-gc --enable-multivalue --enable-exception-handling --enable-reference-types
    --enable-tail-call --enable-bulk-memory --enable-nontrapping-float-to-int --enable-strings --enable-multimemory -O2
    --skip-pass=inlining-optimizing --traps-never-happen --reorder-functions IN -o OUT --input-source-map A
    --output-source-map B`,
};

for (const [toolchain, line] of Object.entries(lines))
  test(`accepts the command line of ${toolchain}`, async () => {
    const bytes = optimizeAndRunModule(line, line.includes("OUT") ? "OUT" : "IN");
    assert.ok(bytes.length < input.length);
    assert.equal((await inspect(bytes)).functions.length, line.includes("--no-inline") ? 2 : 1);
    if (line.includes("source-map")) assert.deepEqual(JSON.parse(fs.readFileSync(join(cwd, "B"))).sources, ["a.ml"]);
  });

test("options that only name, tune or permit an optimization change nothing", () => {
  const flags =
    "--dce --vacuum --low-memory-unused --zero-filled-memory -ol 3 -s 1 --pass-arg=a@b -fimfs 20 -iit -d --mark-noreturn --expect-later-toolchain-opts";
  assert.deepEqual(optimizeAndRunModule(`${flags} IN -o OUT`), optimizeAndRunModule("IN -o OUT"));
});

test("wasm-opt's lowering options map to Whittle's", () => {
  const plain = optimizeAndRunModule("IN -o OUT");
  for (const [flag, value] of [
    ["--signext-lowering", "sign-ext"],
    ["--llvm-nontrapping-fptoint-lowering", "nontrapping-fptoint"],
    ["--llvm-memory-copy-fill-lowering", "bulk-memory"],
  ]) {
    const bytes = optimizeAndRunModule(`${flag} IN -o OUT`);
    assert.notDeepEqual(bytes, plain);
    assert.deepEqual(bytes, optimizeAndRunModule(`--lower ${value} IN -o OUT`));
  }
});

test("an option that changes the module's behaviour is rejected, with the reason", () => {
  for (const [flag, reason] of [
    ["--asyncify", /--asyncify asks for a change to the module's behaviour/],
    ["--set-globals=a=1", /--set-globals asks for a change/],
    ["--string-lowering", /--string-lowering asks for a change/],
    ["--fuzz-exec", /wasm-opt's fuzzer/],
    ["--print", /use whittle inspect/],
    ["--no-such-pass", /--no-such-pass/],
  ]) {
    const { status, stderr } = runWasmOpt(`${flag} IN -o OUT`);
    assert.match(stderr, reason);
    assert.equal(status, 2);
    assert.ok(!fs.existsSync(join(cwd, "OUT")));
  }
});

test("Dart's string options preserve builtin imports and imported string constants", async () => {
  const module = await assembleWat(`(module
    (import "wasm:js-string" "length" (func $length (param externref) (result i32)))
    (import "" "café" (global $constant (ref extern)))
    (func (export "measure") (param externref) (result i32)
      (i32.add (call $length (local.get 0)) (call $length (global.get $constant)))))`);
  fs.writeFileSync(join(cwd, "strings.wasm"), module);
  const line = `--closed-world --traps-never-happen --string-lifting --pass-arg=string-constants-module@ -Os
    --string-lowering-magic-imports-assert -Os --emit-module-names strings.wasm -o OUT`;
  assert.equal(runWasmOpt(line).status, 0);
  const options = { builtins: ["js-string"], importedStringConstants: "" };
  const { instance } = await WebAssembly.instantiate(fs.readFileSync(join(cwd, "OUT")), {}, options);
  assert.equal(instance.exports.measure("abc"), 7);
});

test("--symbolmap prints the map, or writes it to the file after the equals sign", () => {
  const { stdout } = runWasmOpt("--symbolmap IN -O0 -o OUT");
  assert.match(stdout, /^0:kotlin\.wasm\.internal\.throwValue\n1:get <noInline>\n2:run\n$/);
  for (const option of ["--symbolmap", "--print-function-map"]) {
    optimizeAndRunModule(`${option}=MAP IN -O0 -o OUT`);
    assert.equal(fs.readFileSync(join(cwd, "MAP"), "utf8"), stdout);
    fs.rmSync(join(cwd, "MAP"));
  }
});

test("--debug consumes the next argument only if it is a debug level", () => {
  const expected = optimizeAndRunModule("IN -o OUT");
  for (const line of ["--debug IN -o OUT", "IN --debug -o OUT", "IN -o OUT --debug"])
    assert.deepEqual(optimizeAndRunModule(line), expected);
  assert.match(runWasmOpt("IN -o OUT --debug").stderr, /-g keeps debug information/);
  assert.deepEqual(optimizeAndRunModule("--debug names IN -o OUT"), optimizeAndRunModule("-g IN -o OUT"));
  assert.equal(runWasmOpt("--debug=nmaes IN -o OUT").status, 2);
});

test("--emit-module-names keeps the module name and no other name", () => {
  const bytes = optimizeAndRunModule("--emit-module-names --strip-debug IN -o OUT --report REPORT");
  assert.equal(String(getCustomSection(bytes, "name")), "\x00\x04\x03app");
  assert.equal(JSON.parse(fs.readFileSync(join(cwd, "REPORT"))).outputSize, bytes.length);
  assert.deepEqual(optimizeAndRunModule("--emit-module-names -g IN -o OUT"), optimizeAndRunModule("-g IN -o OUT"));
});
