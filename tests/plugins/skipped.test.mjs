// Tests the kinds of module that a plugin must not modify. pinned.test.mjs covers modules that a digest pins.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { componentNew, preview1AdapterCommandPath } from "@bytecodealliance/jco";
import { CopyRspackPlugin } from "@rspack/core";
import {
  buildApp,
  bundlers,
  createApp,
  createCopyPlugin,
  FETCH_ANSWER_SOURCE,
  formatUrlExpression,
  optimizeToBuffer,
  runApp,
  sortModules,
} from "../support/apps.mjs";
import { createDirectory } from "../support/installed.mjs";
import { appendCustomSection, assembleWat, createAnswerModule, createUnsupportedModule } from "../support/modules.mjs";

const one = Buffer.from(await createAnswerModule(1, 15_000));

const simd = "(i8x16.popcnt (i8x16.splat (i32.const 0)))";
const probes = {
  "simd.wasm": await assembleWat(`(module (func (result v128) ${simd}))`),
  "exported.wasm": await assembleWat(`(module (func (export "test") (drop ${simd})))`),
  "padded.wasm": appendCustomSection(
    await assembleWat("(module (func (return_call 0)))"),
    "toolchain",
    Buffer.alloc(2000),
  ),
  "memory.wasm": await assembleWat("(module (memory 1 1 shared))"),
  "import.wasm": await assembleWat('(module (import "wasm:js-string" "test" (func)))'),
  "novel.wasm": await createUnsupportedModule(),
};

/** A .NET Webcil wrapper module. Its second data segment is the assembly. */
const assembly = await assembleWat(`(module
  (import "webcil" "memory" (memory 1))
  (global (export "webcilVersion") i32 (i32.const 0))
  (func (export "getWebcilSize") (param i32) (memory.init 0 (local.get 0) (i32.const 0) (i32.const 4)))
  (func (export "getWebcilPayload") (param i32 i32) (memory.init 1 (local.get 0) (i32.const 0) (local.get 1)))
  (data "\\88\\13\\00\\00") (data $named "WbIL${"\\00".repeat(4996)}"))`);

/** Creates an app that prints the SHA-256 of the response for each of `files`. */
function createHashingApp(files) {
  const urls = Object.keys(files).map(formatUrlExpression);
  return createDirectory({
    ...files,
    "main.js": `for (const url of [${urls}]) {
      const digest = await crypto.subtle.digest("SHA-256", await (await fetch(url)).arrayBuffer());
      console.log(btoa(String.fromCharCode(...new Uint8Array(digest))));
    }`,
  });
}
const computeHashes = (files) =>
  Object.values(files)
    .map((bytes) => createHash("sha256").update(bytes).digest("base64"))
    .join("\n");

for (const bundler of bundlers) {
  describe(bundler, () => {
    test("skips feature tests, even where it lowers, and a .NET assembly", async () => {
      const files = { ...probes, "System.wasm": assembly };
      const root = createHashingApp(files);
      const { lines } = await buildApp(bundler, root, { policy: { lower: ["sign-ext"] } });
      assert.equal(runApp(root), computeHashes(files));
      assert.equal(lines.filter((line) => /left as it is: it looks like a test/.test(line)).length, 6);
      assert.equal(lines.filter((line) => /left as it is: it is a \.NET assembly/.test(line)).length, 1);
    });

    test("skips the WASI preview 1 adapter, which still makes a component", async () => {
      const root = createHashingApp({ "adapter.wasm": fs.readFileSync(preview1AdapterCommandPath()) });
      const { modules, lines } = await buildApp(bundler, root);
      assert.match(lines.join(), /adapter\.wasm: left as it is: it is a component adapter/);
      const program = await assembleWat(`(module (import "wasi_snapshot_preview1" "proc_exit" (func (param i32)))
        (memory (export "memory") 1) (func (export "_start") (call 0 (i32.const 0))))`);
      const component = await componentNew(program, [["wasi_snapshot_preview1", sortModules(modules)[0]]]);
      assert.deepEqual([...component.subarray(4, 8)], [0x0d, 0, 1, 0]);
    });
  });
}

test("a small module that is not a feature test is still optimized, and lowered", async () => {
  const small = await assembleWat(
    `(module (func $answer (export "answer") (result i32) (i32.extend8_s (i32.const 255))))`,
  );
  const policy = { lower: ["sign-ext"] };
  const root = createApp({ "small.wasm": small });
  assert.deepEqual(sortModules((await buildApp("esbuild", root, { policy })).modules), [
    await optimizeToBuffer(small, policy),
  ]);
  assert.equal(runApp(root), "-1");
});

for (const bundler of ["webpack", "rspack"]) {
  test(`${bundler}: an asset that is marked as minimized is unchanged`, async () => {
    const root = createDirectory({
      "static/one.wasm": one,
      "main.js": `${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer("./one.wasm"));`,
    });
    const info = { minimized: true };
    const copier =
      bundler === "rspack"
        ? new CopyRspackPlugin({ patterns: [{ from: "static", info }] })
        : createCopyPlugin({ "one.wasm": one }, "ADDITIONAL", info);
    const { modules, lines } = await buildApp(bundler, root, {}, { plugins: [copier] });
    assert.deepEqual([sortModules(modules), runApp(root)], [[one], "1"]);
    assert.match(lines.join(), /one\.wasm: left as it is: it is marked as minimized$/);
  });
}

test("vite: a server's URL still names the file beside it, once deployed", async () => {
  const root = createApp({ "one.wasm": one });
  const { lines } = await buildApp("vite", root, {}, { build: { ssr: true } });
  assert.match(lines.join(), /^one\.wasm: left as it is: Vite does not bundle/);
  const deployed = createDirectory({
    "dist/one.wasm": one,
    "dist/main.js": fs.readFileSync(join(root, "dist/main.js")),
  });
  fs.rmSync(root, { recursive: true });
  assert.equal(runApp(deployed), "1");
});
