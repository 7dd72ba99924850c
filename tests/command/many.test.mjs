import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { command, createDirectory } from "../support/installed.mjs";
import { assembleWat, createAnswerModule, getCustomSection, instantiateExports } from "../support/modules.mjs";

const [a, b, c] = await Promise.all([createAnswerModule(1), createAnswerModule(2, 3000), createAnswerModule(3)]);

function setUpWorkspace(files) {
  const cwd = createDirectory(files);
  const runWhittle = (args, expected = 0, input) => {
    const { status, stdout, stderr } = spawnSync(command, args.split(" "), { cwd, input, encoding: "utf8" });
    assert.equal(status, expected, `${args}: ${stderr}`);
    return stdout + stderr;
  };
  const readFile = (name) => new Uint8Array(fs.readFileSync(join(cwd, name)));
  const readJson = (name) => JSON.parse(Buffer.from(readFile(name)));
  return {
    runWhittle,
    readFile,
    readJson,
    listFiles: (name) => fs.readdirSync(join(cwd, name), { recursive: true }).sort(),
  };
}

test("accepts files and directories, and prints a total", () => {
  const { runWhittle, readFile, readJson, listFiles } = setUpWorkspace({
    "a.wasm": a,
    "site/b.wasm": b,
    "site/deep/c.wasm": c,
    "site/x.js": "",
  });
  const messages = runWhittle("a.wasm site --out-dir out --report report.json");
  const outputs = ["a.wasm", "b.wasm", "deep/c.wasm"].map((name) => readFile(`out/${name}`));
  assert.deepEqual(
    outputs.map((bytes) => instantiateExports(bytes).answer()),
    [1, 2, 3],
  );
  assert.equal(listFiles("out").length, 4);
  assert.match(messages, /total of 3 files: /);
  const { files, total } = readJson("report.json");
  assert.deepEqual(
    files.map(({ sizes }) => sizes.output.raw),
    outputs.map(({ length }) => length),
  );
  assert.equal(total.input.raw, a.length + b.length + c.length);
  assert.equal(
    total.output.gzip,
    outputs.reduce((sum, bytes) => sum + gzipSync(bytes).length, 0),
  );
  runWhittle("site/b.wasm -o alone.wasm");
  assert.deepEqual(readFile("alone.wasm"), outputs[1]);
});

test("an earlier run's outputs are not inputs, and two inputs cannot share an output", () => {
  const { runWhittle, listFiles } = setUpWorkspace({ "a.wasm": a, "sub/a.wasm": b });
  runWhittle(". --out-dir out");
  assert.match(runWhittle(". --out-dir out"), /total of 2 files/);
  assert.deepEqual(listFiles("out"), ["a.wasm", "sub", join("sub", "a.wasm")]);
  assert.match(runWhittle("a.wasm sub/a.wasm --out-dir x", 2), /would both be written/);
  assert.match(runWhittle("sub -o x", 2), /pass --out-dir or --in-place/);
});

test("a file that fails is unchanged, and the others are optimized", () => {
  const broken = b.subarray(0, 60);
  const { runWhittle, readFile, readJson } = setUpWorkspace({ "a.wasm": a, "broken.wasm": broken, "c.wasm": c });
  assert.match(runWhittle("a.wasm broken.wasm c.wasm --in-place --report r.json", 1), /whittle: broken\.wasm: /);
  assert.deepEqual(readFile("broken.wasm"), broken);
  assert.ok(readFile("a.wasm").length < a.length && readFile("c.wasm").length < c.length);
  assert.deepEqual(
    readJson("r.json").files.map((file) => "error" in file),
    [false, true, false],
  );
});

test("a module whose digest is in the directory is skipped, unless it is an explicit argument", () => {
  const digest = `sha256-${createHash("sha256").update(b).digest("base64")}`;
  const { runWhittle, readFile } = setUpWorkspace({
    "site/a.wasm": a,
    "site/b.wasm": b,
    "site/boot.json": JSON.stringify({ digest }),
  });
  assert.match(runWhittle("site --in-place"), /b\.wasm: .*boot\.json/);
  assert.deepEqual(readFile("site/b.wasm"), b);
  assert.ok(readFile("site/a.wasm").length < a.length);
  runWhittle("site/b.wasm --in-place");
  assert.ok(readFile("site/b.wasm").length < b.length);
});

const text = '(module\n  (func (export "café") (result i32)\n    (i32.add (i32.const 40) (i32.const 2))))';

test("reads and writes WAT", async () => {
  const commented = `;; ${"licence ".repeat(200)}\n${text}`;
  const { runWhittle, readFile } = setUpWorkspace({ "a.wat": text, "b.wat": `\uFEFF${commented}`, "c.wat": text });
  runWhittle("a.wat b.wat --out-dir out");
  assert.deepEqual(
    [instantiateExports(readFile("out/a.wasm")).café(), instantiateExports(readFile("out/b.wasm")).café()],
    [42, 42],
  );
  runWhittle("a.wat -o a.wat.wasm");
  assert.deepEqual(readFile("a.wat.wasm"), readFile("out/a.wasm"));
  runWhittle("out/a.wasm -o x.wat");
  runWhittle("a.wat --out-dir out -S");
  assert.match(runWhittle("c.wat --in-place", 2), /cannot overwrite the WAT input c\.wat/);
  runWhittle("c.wat -o c2.wat");
  const written = ["x.wat", "out/a.wat", "c2.wat"].map((name) => String(Buffer.from(readFile(name))));
  for (const wat of [...written, runWhittle("-q -S", 0, text), runWhittle("a.wat -q -S -o -")]) {
    assert.match(wat, /i32\.const 42/);
    assert.equal(instantiateExports(await assembleWat(wat)).café(), 42);
  }
});

test("an error in WAT has its line number, and a non-ASCII name is printed unescaped", () => {
  const { runWhittle } = setUpWorkspace({
    "a.wat": text,
    "typo.wat": text.replace("i32.add", "i32.plus"),
    "invalid.wat": text.replace("i32.const 2", "f32.const 2"),
  });
  assert.match(runWhittle("typo.wat -o x.wasm", 1), /^whittle: typo\.wat:3:6: /);
  assert.match(runWhittle("invalid.wat -o x.wasm", 1), /^whittle: invalid\.wat:3:\d+: .*f32/);
  assert.match(runWhittle("invalid.wat a.wat --out-dir out", 1), /whittle: invalid\.wat:3:/);
  assert.match(runWhittle("a.wat -o x.wasm --keep-exports cafe", 2), /it has "café"/);
});

test("over a budget, the output is written and the command exits with 5", () => {
  const { runWhittle, readFile, readJson } = setUpWorkspace({ "a.wasm": a, "b.wasm": b });
  assert.match(runWhittle("b.wasm -o x.wasm -q --budget raw=1kB --report r.json", 5), /over the budget of 1,000/);
  const output = readFile("x.wasm");
  const { raw, gzip, brotli } = readJson("r.json").sizes.output;
  assert.deepEqual([raw, gzip], [output.length, gzipSync(output).length]);
  assert.ok(brotli >= brotliCompressSync(output).length * 0.9 && brotli < raw);
  runWhittle(`b.wasm -o x.wasm --budget raw=${raw},gzip=${gzip} --budget brotli=${brotli}`);
  runWhittle(`b.wasm -o x.wasm --budget brotli=${brotli - 1}`, 5);
  assert.match(runWhittle("a.wasm b.wasm --out-dir out -q --budget raw=1KiB", 5), /^whittle: b\.wasm: [^\n]*\n$/);
  for (const budget of ["250kB", "zstd=1", "raw=big"])
    assert.match(runWhittle(`b.wasm -o x --budget ${budget}`, 2), /budget/);
});

test("exports are chosen by patterns, with a warning for exports that glue code requires", async () => {
  const names = ["api_a", "api_b", "api_*", "debug", "__wbindgen_malloc", "__wasm_call_ctors", "malloc"];
  const module = await assembleWat(
    `(module (memory (export "memory") 1) ${names.map((n) => `(func (export "${n}"))`).join("")})`,
  );
  const { runWhittle, readFile } = setUpWorkspace({ "a.wasm": module });
  for (const [flags, kept, messages] of [
    [
      "--keep-exports memory,a*,*malloc,__*",
      "memory api_a api_b api_* __wbindgen_malloc __wasm_call_ctors malloc",
      /^$/,
    ],
    ["--keep-exports api_*", "api_*", /"memory".*\n.*wasm-bindgen.*"__wbindgen_malloc"\n.*Emscripten.*"malloc"/],
    ["--keep-exports *a* --drop-exports *_*", "malloc", /wasm-bindgen/],
    ["--drop-exports ap*,debug,x*", "memory __wbindgen_malloc __wasm_call_ctors malloc", /no export matches "x\*"/],
  ]) {
    assert.match(runWhittle(`a.wasm -q -o x.wasm ${flags}`), messages);
    assert.equal(Object.keys(instantiateExports(readFile("x.wasm"))).join(" "), kept);
    assert.equal(getCustomSection(readFile("x.wasm"), "name"), undefined);
  }
  assert.match(runWhittle("a.wasm -o x.wasm --drop-exports debgu", 2), /no export "debgu"/);
});

test("a directory's dependencies, debug files and modules with a source map are unchanged", () => {
  const createModuleWithUrl = (name, url) => {
    const contents = [name, url].flatMap((text) => [text.length, ...Buffer.from(text)]);
    return Buffer.from([...a, 0, contents.length, ...contents]);
  };
  const files = {
    "site/node_modules/x/a.wasm": a,
    "site/split.wasm": createModuleWithUrl("external_debug_info", "symbols.wasm"),
    "site/symbols.wasm": b,
    "site/mapped.wasm": createModuleWithUrl("sourceMappingURL", "mapped.wasm.map"),
    "site/mapped.wasm.map": "{}",
  };
  const { runWhittle, readFile } = setUpWorkspace({ ...files, "site/c.wasm": c });
  assert.match(runWhittle("site --in-place"), /symbols\.wasm: left as it is: it is another module's debug file/);
  for (const [name, contents] of Object.entries(files))
    assert.deepEqual(Buffer.from(readFile(name)), Buffer.from(contents));
  assert.ok(readFile("site/c.wasm").length < c.length);
});
