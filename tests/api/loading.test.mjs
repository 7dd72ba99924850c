// Tests which engine files are loaded, with and without `initialize`.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { command, createDirectory, dist } from "../support/installed.mjs";
import { assembleWat, createAnswerModule } from "../support/modules.mjs";

const input = await createAnswerModule(42);
const simdInput = await assembleWat(`(module (func (export "lane") (param i32) (result i32)
  (i32x4.extract_lane 0 (i32x4.splat (local.get 0)))))`);

/** Prints the name of each of the package's engines that the process reads. */
const spy = `
  import fs from "node:fs";
  const { readFileSync } = fs;
  fs.readFileSync = (file, ...rest) => {
    const [name] = /whittle[\\w-]*\\.wasm$/.exec(file) ?? [];
    if (name) console.log(name);
    return readFileSync(file, ...rest);
  };`;

function listLoadedFiles(args, files = {}) {
  const cwd = createDirectory({ "in.wasm": input, "simd.wasm": simdInput, "spy.js": spy, ...files });
  copyFileSync(join(dist, "whittle.wasm"), join(cwd, "small.bin"));
  copyFileSync(join(dist, "whittle-full.wasm"), join(cwd, "full.bin"));
  const output = execFileSync(process.execPath, ["--import", "./spy.js", ...args], { cwd, encoding: "utf8" });
  return output.split("\n").filter(Boolean);
}

function listFilesLoadedByScript(body) {
  const program = `
    import assert from "node:assert/strict";
    import fs from "node:fs";
    import * as whittle from "wasm-whittle";
    const { createOptimizer, initialize, optimize, translate } = whittle;
    const [input, simdInput] = [fs.readFileSync("in.wasm"), fs.readFileSync("simd.wasm")];
    const compileFile = (file) => new WebAssembly.Module(fs.readFileSync(file));
    ${body}`;
  return listLoadedFiles(["main.js"], { "main.js": program });
}

const translations = ["await translate(input);", "await createOptimizer().translate(input);"];

const initializeSmallVariant = 'await initialize({ wasmModule: compileFile("small.bin") });';

test("the API and the command load only the full variant from disk", () => {
  const body = `await initialize(); await optimize(input); await createOptimizer().optimize(input); await translate(input);`;
  assert.deepEqual(listFilesLoadedByScript(body), ["whittle-full.wasm"]);
  assert.deepEqual(listLoadedFiles([command, "in.wasm", "-o", "out.wasm", "-q"]), ["whittle-full.wasm"]);
});

test("the small variant runs the policies that need no extension, and rejects invalid ones", () => {
  const body = `${initializeSmallVariant}
    const lower = ["js", "sign-ext", "nontrapping-fptoint", "bulk-memory"];
    for (const run of [optimize, createOptimizer().optimize]) {
      for (const policy of [undefined, { lower, target: [] }, { debug: "names", report: "full", facts: "trust" }])
        await run(simdInput, policy);
      for (const policy of [null, 1, { lower: "simd" }, { target: null }])
        await assert.rejects(run(simdInput, policy), { code: "policy" });
    }`;
  assert.deepEqual(listFilesLoadedByScript(body), []);
});

test("each job that the small variant cannot run loads the full one", () => {
  const jobs = [
    'optimize(simdInput, { lower: ["js", "simd"] })',
    'optimize(simdInput, { target: "safari15" })',
    'optimize(input, { debug: "lines" })',
    "whittle.inspect(input)",
    "whittle.listPasses()",
    "whittle.disassemble(simdInput, 0)",
    "whittle.readFacts(input)",
    "whittle.writeFacts(input, null)",
    'optimizer.optimize(simdInput, { lower: ["simd"] })',
    "optimizer.inspect(input)",
  ];
  // `initialize` discards the loaded variants, so only the small variant is loaded when each job starts.
  const steps = jobs.map((job) => `${initializeSmallVariant} await optimizer.optimize(input); await ${job};`);
  assert.deepEqual(
    listFilesLoadedByScript(`const optimizer = createOptimizer(); ${steps.join("\n")}`),
    jobs.map(() => "whittle-full.wasm"),
  );
});

test("a job that reaches an extension in the small variant fails with an internal error", () => {
  // The engine variant is selected from the first value that the `lower` getter returns, and the engine reads the
  // second value.
  const body = `${initializeSmallVariant}
    const values = [[], ["simd"]];
    const policy = { get lower() { return values.shift(); } };
    await assert.rejects(optimize(simdInput, policy), { code: "internal", message: /small variant/ });
    await optimize(input);`;
  assert.deepEqual(listFilesLoadedByScript(body), []);
});

test("a translation uses the engine passed to initialize, if that variant supports translation", () => {
  for (const job of translations) {
    const listFilesAfterInitialize = (options) => listFilesLoadedByScript(`await initialize(${options}); ${job}`);
    assert.deepEqual(listFilesAfterInitialize('{ wasmURL: "full.bin" }'), [], job);
    assert.deepEqual(listFilesAfterInitialize('{ wasmModule: compileFile("full.bin") }'), [], job);
    assert.deepEqual(listFilesAfterInitialize('{ wasmURL: "small.bin" }'), ["whittle-full.wasm"], job);
  }
});

test("setting the thread count does not discard the engine passed to initialize", () => {
  for (const options of ['{ wasmURL: "small.bin" }', '{ wasmModule: compileFile("small.bin") }']) {
    const body = `await initialize(${options});
      for (const threads of [1, 2]) await initialize({ threads }).then(() => optimize(input));`;
    assert.deepEqual(listFilesLoadedByScript(body), [], options);
  }
});

test("with a wasmModule, the full variant runs on one thread too", () => {
  const body = `await initialize({ wasmModule: compileFile("small.bin") });
    await initialize({ threads: 2 });
    WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
      construct(Memory, [limits]) {
        assert.equal(limits.shared, false);
        return new Memory(limits);
      },
    });
    await translate(input);`;
  assert.deepEqual(listFilesLoadedByScript(body), ["whittle-full.wasm"]);
});

test("a variant that loads after initialize does not replace the engine passed to it", () => {
  const body = `const early = createOptimizer().translate(input);
    await initialize({ wasmModule: compileFile("small.bin") });
    await early;
    await optimize(input);`;
  assert.deepEqual(listFilesLoadedByScript(body), ["whittle-full.wasm"]);
});
