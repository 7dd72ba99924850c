// A module's output discloses only the debug information that the bundler's source-map settings disclose for scripts.
import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { describe, test } from "node:test";
import { encode } from "@jridgewell/sourcemap-codec";
import { originalPositionFor, TraceMap } from "@jridgewell/trace-mapping";
import webpack from "webpack";
import {
  buildApp,
  buildWithPlugin,
  bundlers,
  computeIntegrity,
  createApp,
  createCopyPlugin,
  FETCH_ANSWER_SOURCE,
  formatUrlExpression,
  optimizeToBuffer,
  readFiles,
  readScripts,
  rebuildApp,
  runApp,
  sortModules,
  toDataUrl,
} from "../support/apps.mjs";
import { createDirectory, importInstalled } from "../support/installed.mjs";
import { appendCustomSection, assembleWat, getCustomSection } from "../support/modules.mjs";

const { inspect } = await importInstalled("wasm-whittle");

/** The division may trap, so it is kept, and has a line. */
const divisionModule =
  await assembleWat(`(module (memory (export "memory") 1) (data (i32.const 0) "${"a".repeat(15_000)}")
  (func $unused)
  (func $answer (export "answer") (result i32) (i32.div_u (i32.const 97) (i32.load8_u (i32.const 0)))))`);
const withDwarf = appendCustomSection(divisionModule, ".debug_str", "private");
const mapped = appendCustomSection(withDwarf, "sourceMappingURL", [12, ...Buffer.from("one.wasm.map")]);
/** Each function is on the line after its index, so `answer` is on line 2. */
const segments = (await inspect(divisionModule)).functions.flatMap(({ offset, size }, line) =>
  Array.from({ length: size }, (_, byte) => [offset + byte, 0, line, 0]),
);
const sourcesContent = ["int answer();"];
const map = JSON.stringify({ version: 3, sources: ["one.c"], sourcesContent, names: [], mappings: encode([segments]) });
const stripped = await optimizeToBuffer(mapped);

function createMappedApp(file = "one.wasm", url = formatUrlExpression(file)) {
  return createDirectory({
    [file]: mapped,
    [`${file}.map`]: map,
    "main.js": `${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer(${url}));`,
  });
}

/** Asserts what the one module in `outputDirectory` and its map disclose. */
async function assertDisclosure(outputDirectory, { mode, includesSources = true, directory = "." }) {
  const modules = readFiles(outputDirectory, ".wasm");
  assert.equal(modules.size, 1);
  const [[name, bytes]] = modules;
  if (mode !== "linked") assert.deepEqual(bytes, stripped);
  if (mode === "none") return assert.equal(readFiles(outputDirectory, ".wasm.map").size, 0);

  let mapName = join(directory, `${name}.map`);
  if (mode === "linked") {
    assert.ok(getCustomSection(bytes, "name").includes("answer"));
    assert.equal(getCustomSection(bytes, ".debug_str"), undefined);
    mapName = join(dirname(name), String(getCustomSection(bytes, "sourceMappingURL").subarray(1)));
  }
  const outputMap = JSON.parse(fs.readFileSync(join(outputDirectory, mapName), "utf8"));
  assert.deepEqual(outputMap.sourcesContent, includesSources ? sourcesContent : undefined);
  const [{ offset, size }, ...others] = (await inspect(bytes)).functions;
  const { source, line } = originalPositionFor(new TraceMap(outputMap), { line: 1, column: offset + size - 2 });
  assert.deepEqual([source, line, others], ["one.c", 2, []]);
}

const [none, hidden, linked] = [{ mode: "none" }, { mode: "hidden" }, { mode: "linked" }];
const excludeSources = (expected) => ({ ...expected, includesSources: false });

const rollupCases = [
  [{ output: { sourcemap: true } }, linked],
  [{ output: { sourcemap: "hidden" } }, hidden],
  [{ output: { sourcemap: true, sourcemapExcludeSources: true } }, excludeSources(linked)],
  [{ output: { sourcemap: true, sourcemapBaseUrl: "https://maps.example/" } }, hidden],
  [{ output: { sourcemap: true, sourcemapFileNames: "maps/[name].js.map" } }, { ...hidden, directory: "maps" }],
];
const webpackCases = [
  [{ devtool: "source-map" }, linked],
  [{ devtool: "hidden-source-map" }, hidden],
  [{ devtool: "nosources-source-map" }, excludeSources(linked)],
  [{ devtool: "hidden-nosources-cheap-module-source-map" }, excludeSources(hidden)],
  [{ devtool: [{ type: "css", use: "source-map" }] }, none],
  [
    {
      devtool: [
        { type: "css", use: "source-map" },
        { type: "javascript", use: "hidden-source-map" },
      ],
    },
    hidden,
  ],
];
/** `[config, expected]` pairs by bundler. Index 0 uses a linked source map, and index 1 a hidden one. */
const cases = {
  vite: [
    [{ build: { sourcemap: true } }, linked],
    [{ build: { sourcemap: "hidden" } }, hidden],
    [{ build: { sourcemap: true }, output: { sourcemapExcludeSources: true } }, excludeSources(linked)],
    [{ build: { sourcemap: true }, environments: { client: { build: { sourcemap: "hidden" } } } }, hidden],
    [{ build: { sourcemap: true }, environments: { ssr: { build: { sourcemap: false } } } }, linked],
  ],
  rollup: rollupCases,
  rolldown: rollupCases,
  webpack: webpackCases,
  rspack: webpackCases,
  esbuild: [
    [{ sourcemap: true }, linked],
    [{ sourcemap: "external" }, hidden],
    [{ sourcemap: "inline", sourcesContent: false }, excludeSources(linked)],
  ],
};

for (const bundler of bundlers) {
  const [[linkedConfig], [hiddenConfig]] = cases[bundler];
  describe(bundler, () => {
    for (const [config, expected] of cases[bundler]) {
      test(`${JSON.stringify(config)} produces ${JSON.stringify(expected)}`, async () => {
        const root = createMappedApp();
        const { lines, warnings } = await buildApp(bundler, root, {}, config);
        assert.deepEqual([lines.length, warnings, runApp(root)], [1, [], "1"]);
        assert.equal(lines[0].includes("stripped its names"), expected.mode !== "linked");
        await assertDisclosure(join(root, "dist"), expected);
      });
    }

    test("the cache distinguishes the modes, and the log reports what is stripped", async () => {
      const root = createMappedApp();
      for (const isCached of [false, true]) {
        for (const [config, expected] of [
          [linkedConfig, linked],
          [hiddenConfig, hidden],
          [{}, none],
        ]) {
          const { lines } = await rebuildApp(bundler, root, {}, config);
          await assertDisclosure(join(root, "dist"), expected);
          if (expected === none) assert.match(lines.join(), /, stripped its names and source map/);
          if (isCached) assert.match(lines.join(), /cached$/);
        }
      }
    });

    test("an inlined module has no names under hidden source maps", async () => {
      const root = createDirectory({
        "main.js": `${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer("${toDataUrl(mapped)}"));`,
      });
      await buildApp(bundler, root, {}, hiddenConfig);
      assert.ok(readScripts(root).includes(toDataUrl(stripped)));
    });

    test("a missing map causes a warning, and the names are kept", async () => {
      const { modules, warnings } = await buildApp(bundler, createApp({ "one.wasm": mapped }), {}, linkedConfig);
      assert.match(warnings.join(), /one\.wasm: its source map, one\.wasm\.map, is omitted/);
      assert.deepEqual(sortModules(modules), [await optimizeToBuffer(mapped, { debug: "names" })]);
    });
  });
}

for (const bundler of ["rollup", "rolldown"]) {
  test(`${bundler}: each of several concurrent outputs follows its own settings`, async () => {
    const root = createMappedApp();
    const outputs = { linked: true, hidden: "hidden", none: false };
    const output = Object.entries(outputs).map(([mode, sourcemap]) => ({ dir: join(root, "dist", mode), sourcemap }));
    // A configuration file passes the outputs to the `options` hook too.
    const outputOptionsPlugin = {
      name: "outputOptionsPlugin",
      options: { order: "pre", handler: (options) => ({ ...options, output }) },
    };
    for (const plugins of [[], [outputOptionsPlugin]]) {
      await rebuildApp(bundler, root, {}, { output, plugins });
      for (const mode of Object.keys(outputs)) {
        await assertDisclosure(join(root, "dist", mode), { mode });
        const [name] = readFiles(join(root, "dist", mode), ".wasm").keys();
        assert.ok(fs.readFileSync(join(root, "dist", mode, "main.js"), "utf8").includes(name));
      }
    }
  });
}

for (const bundler of bundlers) {
  test(`${bundler}: concurrent builds that share a plugin object follow their own settings`, async () => {
    const plugin = (await importInstalled(`wasm-whittle/${bundler}`)).default({
      log: false,
      cacheDir: createDirectory(),
    });
    const builds = [[{}, none], ...cases[bundler].slice(0, 2).reverse()].map((testCase) => [
      createMappedApp(),
      ...testCase,
    ]);
    await Promise.all(builds.map(([root, config]) => buildWithPlugin(bundler, root, plugin, config)));
    for (const [root, , expected] of builds) await assertDisclosure(join(root, "dist"), expected);
  });
}

test("vite: a module in public/ gets its new map", async () => {
  for (const [config, expected] of cases.vite.slice(0, 2)) {
    const root = createMappedApp("public/one.wasm", '"./one.wasm"');
    await buildApp("vite", root, {}, config);
    await assertDisclosure(join(root, "dist"), expected);
  }
});

test("vite: a worker's module follows the settings of the main output", async () => {
  const root = createMappedApp();
  fs.renameSync(join(root, "main.js"), join(root, "worker.js"));
  fs.writeFileSync(join(root, "main.js"), `new Worker(${formatUrlExpression("worker.js")}, { type: "module" });`);
  for (const [config, expected] of cases.vite.slice(0, 3)) {
    await rebuildApp("vite", root, {}, { ...config, worker: { format: "es" } });
    await assertDisclosure(join(root, "dist"), expected);
  }
});

test("vite: a server environment emits the same module as the client, whatever its own source maps", async () => {
  const root = createMappedApp();
  fs.writeFileSync(join(root, "main.js"), 'export { default } from "./one.wasm?url";');
  for (const [sourcemap, expected] of [
    [false, none],
    ["hidden", hidden],
  ]) {
    const environments = { client: { build: { sourcemap } }, ssr: { build: { sourcemap: true } } };
    await rebuildApp("vite", root, {}, { environments, build: { ssr: true, ssrEmitAssets: true } });
    await assertDisclosure(join(root, "dist"), expected);
  }
});

test("webpack: a map follows sourceMapFilename out of the output directory", async () => {
  const root = createMappedApp();
  const output = { path: join(root, "dist"), sourceMapFilename: "../maps/[file].map" };
  await buildApp("webpack", root, {}, { devtool: "source-map", output });
  await assertDisclosure(join(root, "dist"), { ...hidden, directory: "../maps" });
  assert.equal(readFiles(join(root, "dist"), ".map").size, 0);
});

test("webpack: SourceMapDevToolPlugin alone discloses nothing of a module", async () => {
  const root = createMappedApp();
  const plugins = [new webpack.SourceMapDevToolPlugin({ filename: "[file].map", append: false })];
  await buildApp("webpack", root, {}, { devtool: false, plugins });
  await assertDisclosure(join(root, "dist"), none);
});

test("webpack: a hidden map replaces a copy of the original's map", async () => {
  const root = createMappedApp("one.wasm", '"./one.wasm"');
  const plugins = [createCopyPlugin({ "one.wasm": Buffer.from(mapped), "one.wasm.map": map }, "ADDITIONAL")];
  await buildApp("webpack", root, {}, { devtool: "hidden-nosources-source-map", plugins });
  await assertDisclosure(join(root, "dist"), excludeSources(hidden));
});

test("a module is unchanged after another plugin has computed its digest", async () => {
  const root = createDirectory({ "one.wasm": mapped, "main.js": 'export * from "./one.wasm";' });
  const digestPlugin = {
    name: "digesting",
    load(id) {
      if (!id.endsWith(".wasm")) return null;
      const source = fs.readFileSync(id);
      const reference = this.emitFile({ type: "asset", name: "one.wasm", source });
      return `export const url = import.meta.ROLLUP_FILE_URL_${reference}, integrity = "${computeIntegrity(source)}";`;
    },
  };
  const { modules } = await buildApp("rollup", root, {}, { plugins: [digestPlugin], output: { sourcemap: true } });
  assert.ok(readScripts(root).includes(computeIntegrity(sortModules(modules)[0])));
});

test("an inlined module is stripped when a plugin hides the source maps of the output", async () => {
  const root = createDirectory({ "main.js": `console.log("${toDataUrl(mapped)}");` });
  const hiddenMapPlugin = { name: "hiding", outputOptions: (options) => ({ ...options, sourcemap: "hidden" }) };
  await buildApp("vite", root, {}, { plugins: [hiddenMapPlugin], build: { sourcemap: true } });
  assert.ok(readScripts(root).includes(toDataUrl(stripped)));
});
