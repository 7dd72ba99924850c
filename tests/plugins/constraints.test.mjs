// Tests that `target`, `budget` and the log cover every deployed module, whether or not it is optimized.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import {
  buildApp,
  buildWithPlugin,
  bundlers,
  computeIntegrity,
  createApp,
  createIntegrityScript,
  createPostBuildCopyPlugin,
  FETCH_ANSWER_SOURCE,
  formatUrlExpression,
  readScripts,
  rebuildApp,
  runApp,
  toDataUrl,
} from "../support/apps.mjs";
import { command, createDirectory, importInstalled } from "../support/installed.mjs";
import { appendCustomSection, assembleWat, createAnswerModule, createUnsupportedModule } from "../support/modules.mjs";

const formatMemoryAndData = (limits) =>
  `(memory (export "memory") ${limits}) (data (i32.const 0) "${"a".repeat(15_000)}")`;
/** Safari 15 supports neither SIMD nor threads. Whittle can lower only SIMD. */
const simdModule = await assembleWat(`(module ${formatMemoryAndData("1")}
  (func $answer (export "answer") (result i32) (i8x16.extract_lane_u 0 (i8x16.abs (v128.load (i32.const 0))))))`);
const threadsModule = await assembleWat(`(module ${formatMemoryAndData("1 1 shared")}
  (func $answer (export "answer") (result i32) (i32.atomic.load (i32.const 0))))`);
/** This module is within `budget` only after optimization. */
const paddedModule = appendCustomSection(await createAnswerModule(1, 15_000), ".debug_str", Buffer.alloc(5000));
const plainModule = await createAnswerModule(2, 15_000);

const target = { policy: { target: "safari15" } };
const budget = { budget: "raw=16kB" };
const simdError = /it uses simd, which safari 15 lacks/;
const budgetError = /its raw size is 20,\d+ bytes/;

const toBase64 = (bytes) => Buffer.from(bytes).toString("base64");
const createPinnedApp = (bytes) =>
  createDirectory({
    "app.wasm": bytes,
    "main.js": createIntegrityScript(formatUrlExpression("app.wasm"), `"${computeIntegrity(bytes)}"`),
  });
const createBareApp = (bytes, extraCode = "") =>
  createDirectory({ "main.js": `WebAssembly.compile(self.decode("${toBase64(bytes)}")); ${extraCode}` });

for (const bundler of bundlers) {
  describe(bundler, () => {
    test("a pinned module is checked in its unoptimized form", async () => {
      await assert.rejects(buildApp(bundler, createPinnedApp(simdModule), target), simdError);
      const root = createPinnedApp(paddedModule);
      await assert.rejects(buildApp(bundler, root, budget), budgetError);
      const { warnings } = await rebuildApp(bundler, root, { ...target, budget: "raw=21kB" });
      assert.deepEqual([warnings, runApp(root)], [[], "1"]);
    });

    test("bare base64 is checked, whether it is skipped or cannot be lowered", async () => {
      await assert.rejects(buildApp(bundler, createBareApp(simdModule, "self.checksum();"), target), simdError);
      await assert.rejects(buildApp(bundler, createBareApp(paddedModule, "self.checksum();"), budget), budgetError);
      await assert.rejects(buildApp(bundler, createBareApp(threadsModule), target), /main\.js: it uses threads/);
    });

    test("a module that is copied after the build is checked", async () => {
      const root = createApp({ "app.wasm": plainModule });
      const plugins = [createPostBuildCopyPlugin(bundler, root, simdModule)];
      await assert.rejects(buildApp(bundler, root, target, { plugins }), /late\.wasm: it uses simd/);
    });

    test("an excluded module is checked, and causes a warning", async () => {
      const { warnings } = await buildApp(bundler, createApp({ "app.wasm": simdModule }), {
        ...target,
        exclude: /app\.wasm/,
      });
      assert.match(warnings.join(), simdError);
    });

    test("base64 that the bundler removes is neither logged nor checked", async () => {
      const root = createDirectory({
        "library.js": `export const answer = 7;
          export const loadFirstModule = () => fetch("${toDataUrl(plainModule)}");
          export const loadSecondModule = () => self.checksum("${toBase64(simdModule)}");`,
        "main.js": 'import { answer } from "./library.js"; console.log(answer);',
      });
      const config = bundler.endsWith("pack") ? { optimization: { minimize: true } } : {};
      const { lines } = await buildApp(bundler, root, target, config);
      assert.doesNotMatch(readScripts(root), /AGFzbQ/);
      assert.deepEqual([lines, runApp(root)], [[], "7"]);
    });

    test("the log has a line for a file only if it is emitted", async () => {
      const root = createDirectory({
        "used.wasm": paddedModule,
        "unused.wasm": plainModule,
        "library/package.json": '{ "sideEffects": false }',
        "library/index.js": `export const getUrl = () => new URL("../unused.wasm", import.meta.url);`,
        "main.js": `import { getUrl } from "./library/index.js"; ${FETCH_ANSWER_SOURCE}
          console.log(await fetchAnswer(${formatUrlExpression("used.wasm")}));`,
      });
      const { modules, lines } = await buildApp(bundler, root);
      assert.equal(lines.length, modules.size);
      if (bundler.endsWith("pack")) assert.match(lines.join(), /^used\.wasm: [^:]*$/);
    });
  });
}

for (const bundler of ["webpack", "rspack"]) {
  test(`${bundler}: nothing is logged under emit: false, or for a failed build`, async () => {
    const root = createApp({ "app.wasm": plainModule });
    const rules = [{ test: /\.wasm$/, type: "asset/resource", generator: { emit: false } }];
    const { modules, lines } = await buildApp(bundler, root, {}, { module: { rules } });
    assert.deepEqual([modules.size, lines], [0, []]);
    const entry = ["./main.js", "./missing.js"];
    await assert.rejects(buildApp(bundler, root, { log: (line) => lines.push(line) }, { entry }), /missing\.js/);
    assert.deepEqual(lines, []);
  });
}

test("vite: a pinned module in public/ is checked", async () => {
  const root = createDirectory({
    "public/app.wasm": simdModule,
    "public/pin.txt": computeIntegrity(simdModule),
    "main.js": "",
  });
  await assert.rejects(buildApp("vite", root, target), /public\/app\.wasm: it uses simd/);
});

test("vite: the file of a URL in server code is not emitted, and is not checked", async () => {
  const { lines } = await buildApp("vite", createApp({ "app.wasm": paddedModule }), budget, { build: { ssr: true } });
  assert.match(lines.join(), /Vite does not bundle/);
});

test("a feature test is exempt from target", async () => {
  const probe = appendCustomSection(await assembleWat("(module (memory 1 1 shared))"), "padding", Buffer.alloc(200));
  const { warnings, modules } = await buildApp("esbuild", createPinnedApp(probe), { policy: { target: "safari15.2" } });
  assert.deepEqual([warnings, modules.size], [[], 1]);
  const simdProbe = await assembleWat("(module (func (result v128) (i8x16.splat (i32.const 0))))");
  assert.deepEqual((await buildApp("esbuild", createBareApp(simdProbe), target)).warnings, []);
});

test("a module that cannot be checked is reported", async () => {
  const unsupportedModule = appendCustomSection(await createUnsupportedModule(), "padding", Buffer.alloc(5000));
  const dependent = createApp({ "node_modules/a/novel.wasm": unsupportedModule });
  await assert.rejects(buildApp("esbuild", dependent, target), /novel\.wasm: it cannot be checked against "target"/);
  const [start, end] = [toBase64(simdModule).slice(0, 400), toBase64(simdModule).slice(400)];
  for (const expression of [`"${start}" + "${end}"`, `["${start}", "${end}"].join("")`, 'binaryDecode("\\0asm")']) {
    const { warnings } = await buildApp(
      "esbuild",
      createDirectory({ "main.js": `WebAssembly.compile(${expression});` }),
      target,
    );
    assert.match(warnings.join(), /main\.js: it cannot be checked against "target" or "budget"/);
  }
});

test("a build does not check the modules that a concurrent build writes to its directory", async () => {
  const [root, otherRoot] = [createApp({ "app.wasm": plainModule }), createApp({ "simd.wasm": simdModule })];
  const otherPlugin = (await importInstalled("wasm-whittle/esbuild")).default({ log: false });
  const buildOtherApp = () => buildWithPlugin("esbuild", otherRoot, otherPlugin, { outdir: `${root}/dist/other` });
  const plugins = [{ name: "other", setup: ({ onEnd }) => onEnd(async () => void (await buildOtherApp())) }];
  const { modules, lines } = await buildApp("esbuild", root, target, { plugins });
  assert.deepEqual([modules.size, lines.length], [2, 1]);
});

test("the command checks the modules that it skips in a directory against the target", () => {
  const mappedModule = appendCustomSection(simdModule, "sourceMappingURL", [5, ...Buffer.from("b.map")]);
  const cwd = createDirectory({
    "site/a.wasm": simdModule,
    "site/pin.txt": computeIntegrity(simdModule) + computeIntegrity(plainModule),
    "site/b.wasm": mappedModule,
    "site/b.map": "{}",
    "site/c.wasm": plainModule,
  });
  const runCommand = (engine) =>
    spawnSync(command, ["site", "--in-place", "--target", engine], { cwd, encoding: "utf8" });
  const { status, stderr } = runCommand("safari15");
  assert.deepEqual([status, stderr.match(/\w(?=\.wasm: it uses simd)/g)?.sort()], [1, ["a", "b"]], stderr);
  assert.equal(runCommand("safari17").status, 0);
});

test("a target without engines accepts a dependency that cannot be inspected", async () => {
  const bytes = appendCustomSection(await createUnsupportedModule(), "padding", Buffer.alloc(5000));
  for (const noEngines of [[], "esnext"]) {
    const root = createApp({ "node_modules/novel/a.wasm": bytes });
    const { modules } = await buildApp("esbuild", root, { policy: { target: noEngines } });
    assert.deepEqual([...modules.values()], [Buffer.from(bytes)]);
  }
});

test("a module that the build compiles below the output directory is not treated as a post-build copy", async () => {
  const root = createDirectory({ "main.js": `console.log(${formatUrlExpression("a.wasm")});` });
  const compilerPlugin = {
    name: "compiling",
    setup: ({ onStart }) => onStart(() => writeFileSync(join(root, "a.wasm"), simdModule)),
  };
  mkdirSync(join(root, "dist"));
  const config = { plugins: [compilerPlugin], outdir: undefined, outfile: "bundle.js" };
  const { lines, warnings } = await buildApp("esbuild", root, target, config);
  assert.deepEqual([lines.length, warnings], [1, []]);
});
