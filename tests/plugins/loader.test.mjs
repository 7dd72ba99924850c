// Tests wasm-whittle/loader without the plugin. tests/toolchains covers Turbopack.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { describe, test } from "node:test";
import { createApp, FETCH_ANSWER_SOURCE, optimizeToBuffer, readFiles, runApp, sortModules } from "../support/apps.mjs";
import { createDirectory } from "../support/installed.mjs";
import { appendCustomSection, createAnswerModule } from "../support/modules.mjs";

const [one, two, three] = await Promise.all([1, 2, 3].map((value) => createAnswerModule(value, 15_000)));
const readModules = (root) => sortModules(readFiles(join(root, "dist"), ".wasm"));

for (const packageName of ["webpack", "@rspack/core"]) {
  function buildWithLoader(root, options, overrides = {}) {
    const config = {
      mode: "production",
      devtool: false,
      entry: "./main.js",
      target: ["web", "es2022"],
      output: { filename: "main.js", module: true, clean: true },
      experiments: { asyncWebAssembly: true, outputModule: true },
      optimization: { minimize: false },
      module: { rules: [{ test: "PATTERN", loader: "wasm-whittle/loader", options }] },
      ...overrides,
    };
    const script = `import bundler from "${import.meta.resolve(packageName)}";
      bundler(${JSON.stringify(config).replace('"PATTERN"', "/\\.wasm$/")}, (error, stats) =>
        console.log(error ?? stats.toString("errors-only")));`;
    return spawnSync(process.execPath, ["--input-type=module", "-e", script], { cwd: root, encoding: "utf8" });
  }

  describe(packageName, () => {
    test("optimizes a URL's module and an imported one, and logs only those that are emitted", async () => {
      const root = createDirectory({
        "one.wasm": one,
        "two.wasm": two,
        "library/three.wasm": three,
        "library/package.json": '{ "sideEffects": false }',
        "library/index.js": 'export const getUrl = () => new URL("./three.wasm", import.meta.url);',
        "main.js": `import { answer } from "./two.wasm"; import { getUrl } from "./library/index.js"; ${FETCH_ANSWER_SOURCE}
          console.log(await fetchAnswer(new URL("./one.wasm", import.meta.url)) + answer());`,
      });
      const policy = { debug: "names" };
      const { stderr } = buildWithLoader(root, { policy });
      assert.deepEqual(
        readModules(root),
        sortModules([await optimizeToBuffer(one, policy), await optimizeToBuffer(two, policy)]),
      );
      assert.deepEqual(stderr.match(/\w+(?=\.wasm: 15,\d+ → )/g)?.sort(), ["one", "two"]);
      assert.equal(runApp(root), "3");
    });

    test("is disabled in development, and fails over a budget or on an unknown option", () => {
      const root = createApp({ "one.wasm": one });
      buildWithLoader(root, undefined, { mode: "development" });
      assert.deepEqual(readModules(root), [Buffer.from(one)]);
      assert.match(buildWithLoader(root, { budget: "raw=1kB" }).stdout, /one\.wasm: its raw size is/);
      assert.match(buildWithLoader(root, { level: "Oz" }).stdout, /no option "level"/);
    });

    test("checks a module that it skips", () => {
      const root = createApp({ "System.wasm": appendCustomSection(one, "marker", "\x10getWebcilPayload\0") });
      assert.match(buildWithLoader(root, { budget: "raw=1kB" }).stdout, /System\.wasm: its raw size is/);
    });
  });
}
