// Tests behaviour that all the plugins share. The apps run in Node; plugins.spec.mjs runs some in Chromium.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { wasm as rollupWasm } from "@rollup/plugin-wasm";
import {
  buildApp,
  bundlers,
  createApp,
  createEmitterPlugin,
  FETCH_ANSWER_SOURCE,
  inlineRule,
  integrations,
  optimizeToBuffer,
  readFiles,
  readScripts,
  rebuildApp,
  runApp,
  sortModules,
  toDataUrl,
} from "../support/apps.mjs";
import { createDirectory, dist, importInstalled } from "../support/installed.mjs";
import { assembleWat, createAnswerModule, createUnsupportedModule, getCustomSection } from "../support/modules.mjs";

// `one` and `two` exceed every bundler's size limit for inlining.
const [one, two, tiny] = [
  await createAnswerModule(1, 15_000),
  await createAnswerModule(2, 15_000),
  await createAnswerModule(3, 200),
];

for (const bundler of bundlers) {
  describe(bundler, () => {
    test("optimizes the modules of an app and of its dependencies, and the app runs", async () => {
      const root = createApp({ "one.wasm": one, "node_modules/library/two.wasm": two });
      const { modules, lines, warnings } = await buildApp(bundler, root);
      assert.deepEqual(sortModules(modules), sortModules([await optimizeToBuffer(one), await optimizeToBuffer(two)]));
      assert.equal(lines.length, 2);
      assert.match(lines.join("\n"), /one\.wasm: 15,\d{3} → 15,\d{3} bytes \(-\d/);
      assert.deepEqual(warnings, []);
      assert.equal(runApp(root), "1,2");
    });

    test("gives a file the same name as a build from the already optimized source", async () => {
      const root = createApp({ "one.wasm": one });
      const buildAndListNames = async (options) => [...(await rebuildApp(bundler, root, options)).modules.keys()];
      const [plain, optimizedNames] = [await buildAndListNames({ enabled: false }), await buildAndListNames()];
      fs.writeFileSync(join(root, "one.wasm"), await optimizeToBuffer(one));
      assert.notDeepEqual(optimizedNames, plain);
      assert.deepEqual(optimizedNames, await buildAndListNames({ enabled: false }));
    });

    test("follows exclude and a policy for each file, and skips Whittle's engine", async () => {
      const engine = fs.readFileSync(join(dist, "whittle.wasm"));
      const root = createApp({ "one.wasm": one, "vendor/two.wasm": two, "engine.wasm": engine });
      const getPolicy = (file) => (file.endsWith("/one.wasm") ? { debug: "names" } : assert.fail(file));
      const { modules, lines } = await buildApp(bundler, root, { exclude: "**/vendor/**", policy: getPolicy });
      assert.match(lines.join("\n"), /engine\.wasm: left as it is: it is Whittle's own engine$/m);
      assert.match(lines.join("\n"), /two\.wasm: left as it is: "include" or "exclude" filters it out$/m);
      assert.deepEqual(
        sortModules(modules),
        sortModules([await optimizeToBuffer(one, { debug: "names" }), Buffer.from(two), engine]),
      );
    });

    test("optimizes a data URL in a script", async () => {
      const root = createDirectory({
        "main.js": `${FETCH_ANSWER_SOURCE}\nconsole.log(await fetchAnswer("${toDataUrl(tiny)}"));`,
      });
      await buildApp(bundler, root);
      assert.ok(readScripts(root).includes(toDataUrl(await optimizeToBuffer(tiny))));
      assert.equal(runApp(root), "3");
    });

    test("fails on an invalid file and names it, but skips a dependency that uses an unsupported proposal", async () => {
      const novel = Buffer.concat([
        await createUnsupportedModule(),
        Buffer.from([0, 0x88, 0x27, 0]),
        Buffer.alloc(4999),
      ]);
      await assert.rejects(
        buildApp(bundler, createApp({ "node_modules/a/bad.wasm": "<html>" })),
        /a\/bad\.wasm: the file is an HTML/,
      );
      await assert.rejects(buildApp(bundler, createApp({ "novel.wasm": novel })), /novel\.wasm: .*stack.switching/i);
      const { modules, warnings } = await buildApp(bundler, createApp({ "node_modules/a/novel.wasm": novel }));
      assert.deepEqual(sortModules(modules), [novel]);
      assert.match(warnings.join(), /a\/novel\.wasm: left as it is: .*stack.switching/i);
    });
  });
}

const importingModule = await assembleWat(`(module
  (import "./base.js" "base" (func $base (result i32)))
  (func $unused)
  (func (export "answer") (result i32) (i32.add (call $base) (i32.const 2))))`);

for (const [bundler, config] of Object.entries(integrations)) {
  test(`${bundler}: a module imported as ESM finds its own imports`, async () => {
    const root = createDirectory({
      "lib/app.wasm": importingModule,
      "lib/base.js": "export const base = () => 40;",
      "main.js": 'import { answer } from "./lib/app.wasm"; console.log(answer());',
    });
    assert.deepEqual(sortModules((await buildApp(bundler, root, {}, config)).modules), [
      await optimizeToBuffer(importingModule),
    ]);
    assert.equal(runApp(root), "42");
  });
}

const byImport = `import url from "./tiny.wasm"; ${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer(url));`;
const byLoader = 'import load from "./tiny.wasm"; console.log((await load({})).instance.exports.answer());';
const inliners = {
  vite: [`${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer(new URL("./tiny.wasm", import.meta.url)));`, {}],
  rollup: [byLoader, { plugins: [rollupWasm({ targetEnv: "auto-inline" })] }],
  rolldown: [byImport, { moduleTypes: { ".wasm": "dataurl" } }],
  webpack: [byImport, inlineRule],
  rspack: [byImport, inlineRule],
  esbuild: [byImport, { loader: { ".wasm": "dataurl" } }],
};
for (const [bundler, [main, config]] of Object.entries(inliners)) {
  test(`${bundler}: an inlined asset is optimized first, and once`, async () => {
    const root = createDirectory({ "tiny.wasm": tiny, "main.js": main });
    const { modules, lines } = await buildApp(bundler, root, {}, config);
    assert.deepEqual([modules.size, lines.length], [0, 1]);
    assert.ok(readScripts(root).includes((await optimizeToBuffer(tiny)).toString("base64")));
    assert.equal(runApp(root), "3");
  });
}

const development = {
  vite: { mode: "development" },
  webpack: { mode: "development" },
  rspack: { mode: "development", devtool: false },
  esbuild: { define: { "process.env.NODE_ENV": '"development"' } },
};
for (const [bundler, config] of Object.entries(development)) {
  test(`${bundler}: is disabled in development unless enabled`, async () => {
    const root = createApp({ "one.wasm": one });
    assert.deepEqual(sortModules((await buildApp(bundler, root, {}, config)).modules), [Buffer.from(one)]);
    assert.deepEqual(sortModules((await rebuildApp(bundler, root, { enabled: true }, config)).modules), [
      await optimizeToBuffer(one),
    ]);
  });
}

test("rollup: is disabled in watch mode by default, and if enabled rebuilds a changed module", async () => {
  const { watch } = await import("rollup");
  const whittle = (await importInstalled("wasm-whittle/rollup")).default;
  for (const enabled of [undefined, true]) {
    const root = createDirectory({ "tiny.wasm": tiny, "main.js": byLoader });
    const plugins = [
      whittle({ enabled, log: false, cacheDir: join(root, "cache") }),
      rollupWasm({ targetEnv: "auto-inline" }),
    ];
    const watcher = watch({ input: join(root, "main.js"), output: { dir: join(root, "dist") }, plugins });
    const waitForBuild = () => new Promise((resolve) => watcher.on("event", ({ code }) => code === "END" && resolve()));
    try {
      await waitForBuild();
      assert.ok(
        readScripts(root).includes((enabled ? await optimizeToBuffer(tiny) : Buffer.from(tiny)).toString("base64")),
      );
      if (!enabled) continue;
      // The watcher may start after the first write.
      const writer = setInterval(() => fs.writeFileSync(join(root, "tiny.wasm"), two), 300);
      await waitForBuild().finally(() => clearInterval(writer));
      assert.ok(readScripts(root).includes((await optimizeToBuffer(two)).toString("base64")));
    } finally {
      await watcher.close();
    }
  }
});

test("the cache is keyed on content and policy, and recovers from corruption", async () => {
  const root = createApp({ "one.wasm": one });
  const isCached = async (options) => (await rebuildApp("esbuild", root, options)).lines[0].endsWith("cached");
  assert.deepEqual([await isCached(), await isCached(), await isCached({ cache: false })], [false, true, false]);
  assert.equal(await isCached({ policy: { level: "Oz" } }), false);
  const cache = join(root, "node_modules/.cache/wasm-whittle");
  for (const name of readFiles(cache, ".wasm").keys()) fs.truncateSync(join(cache, name), 20);
  assert.deepEqual([await isCached(), runApp(root)], [false, "1"]);
  fs.writeFileSync(join(root, "one.wasm"), two);
  assert.deepEqual([await isCached(), runApp(root)], [false, "2"]);
});

test("an unwritable cache causes a warning, and leaves no temporary file", async () => {
  const root = createApp({ "one.wasm": one });
  await buildApp("esbuild", root);
  const cache = join(root, "node_modules/.cache/wasm-whittle");
  const entries = fs.readdirSync(cache);
  for (const name of entries) {
    fs.rmSync(join(cache, name));
    fs.mkdirSync(join(cache, name));
  }
  assert.match((await rebuildApp("esbuild", root)).warnings.join(), /one\.wasm: cannot write to "cacheDir"/);
  assert.deepEqual([fs.readdirSync(cache), runApp(root)], [entries, "1"]);
  // Vite requires the cached copy.
  await assert.rejects(rebuildApp("vite", root, { cacheDir: "main.js" }), /cannot write to "cacheDir"/);
});

test("a URL in a comment or a string is ignored", async () => {
  const text = 'new URL("./one.wasm", import.meta.url)';
  const root = createDirectory({ "one.wasm": one, "main.js": `// ${text}\nconsole.log('${text}');` });
  assert.equal((await buildApp("rollup", root)).modules.size, 0);
  assert.equal(runApp(root), text);
});

test("an asset that another plugin emits is optimized, and renamed where it is used", async () => {
  const emitter = createEmitterPlugin(one);
  for (const bundler of ["rollup", "rolldown", "vite"]) {
    const root = createDirectory({ "main.js": `${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer(ASSET));` });
    const plain = await buildApp(bundler, root, { enabled: false }, { plugins: [emitter] });
    const { modules } = await rebuildApp(bundler, root, {}, { plugins: [emitter] });
    assert.deepEqual(sortModules(modules), [await optimizeToBuffer(one)]);
    assert.notDeepEqual([...modules.keys()], [...plain.modules.keys()]);
    assert.equal(runApp(root), "1");
  }
});

test("an asset that a plugin copies in is optimized", async () => {
  const { CopyRspackPlugin } = await import("@rspack/core");
  const root = createDirectory({ "static/one.wasm": one, "main.js": "" });
  const { modules } = await buildApp("rspack", root, {}, { plugins: [new CopyRspackPlugin({ patterns: ["static"] })] });
  assert.deepEqual(modules.get("one.wasm"), await optimizeToBuffer(one));
});

test("webpack: a copied asset may be a bare object with a source and a size", async () => {
  const applyCopyPlugin = (compiler) =>
    compiler.hooks.thisCompilation.tap("copy", (compilation) =>
      compilation.hooks.additionalAssets.tap("copy", () =>
        compilation.emitAsset("one.wasm", { source: () => Buffer.from(one), size: () => one.length }),
      ),
    );
  const root = createDirectory({ "main.js": `${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer("./one.wasm"));` });
  const { modules } = await buildApp("webpack", root, {}, { plugins: [applyCopyPlugin] });
  assert.deepEqual([sortModules(modules), runApp(root)], [[await optimizeToBuffer(one)], "1"]);
});

test("vite: the manifest names the source, and an alias is followed", async () => {
  const root = createDirectory({
    "lib/one.wasm": one,
    "main.js": `${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer(new URL("@/one.wasm", import.meta.url)));`,
  });
  const config = { resolve: { alias: { "@": join(root, "lib") } }, build: { manifest: true } };
  const { modules } = await buildApp("vite", root, {}, config);
  const manifest = JSON.parse(fs.readFileSync(join(root, "dist/.vite/manifest.json")));
  assert.equal(getCustomSection(modules.get(manifest["lib/one.wasm"].file), "name"), undefined);
  assert.equal(runApp(root), "1");
});

test("an unknown option is rejected", async () => {
  const whittle = (await importInstalled("wasm-whittle/vite")).default;
  assert.throws(() => whittle({ level: "Oz" }), /no option "level"; the valid options are policy/);
});
