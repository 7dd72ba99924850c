// Tests the output name of a module that another plugin emits into Rollup, Rolldown or Vite.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { describe, test } from "node:test";
import {
  buildApp,
  computeIntegrity,
  createEmitterPlugin,
  FETCH_ANSWER_SOURCE,
  optimizeToBuffer,
  rebuildApp,
  runApp,
  sortModules,
} from "../support/apps.mjs";
import { createDirectory } from "../support/installed.mjs";
import { createAnswerModule } from "../support/modules.mjs";

const one = Buffer.from(await createAnswerModule(1, 15_000));
const smaller = await optimizeToBuffer(one);
const main = `${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer(ASSET));`;
const computeHash = (source) => createHash("md5").update(source).digest("hex").slice(0, 8);
const getDirectoryBySize = ({ source }) => (source.length < one.length ? "small" : "large");

const unhashed = {
  "a plain name": "[name][extname]",
  "a plain name in a directory": "static/[ext]/[name].[ext]",
  "a function's plain name": ({ names }) => `static/${names[0]}`,
  "a size-dependent function": (asset) => `${getDirectoryBySize(asset)}/[name][extname]`,
};
const hashed = {
  "a hash in the name": "assets/[name]-[hash:12][extname]",
  "a hash as the directory": "[hash]/[name][extname]",
  "a hash as an inner directory": "assets/[hash]/[name][extname]",
  "a hash in both": "[hash]/[name].[hash].[ext]",
  "a space beside the hash": "assets/my [name] [hash][extname]",
  "a function's pattern": ({ names }) => (names[0].endsWith(".wasm") ? "wasm/[hash]/[name][extname]" : "[name]"),
  "a function's own hash": ({ source }) => `${computeHash(source)}/[name][extname]`,
  "a hash in a size-dependent directory": (asset) => `${getDirectoryBySize(asset)}/[name]-[hash][extname]`,
};

for (const bundler of ["rollup", "rolldown", "vite"]) {
  const buildAndListNames = async (root, source, output, options) => {
    const { modules, warnings } = await rebuildApp(bundler, root, options, {
      plugins: [createEmitterPlugin(source)],
      output,
    });
    assert.deepEqual(warnings, []);
    return [...modules.keys()];
  };

  describe(bundler, () => {
    for (const [kind, assetFileNames] of Object.entries(unhashed)) {
      test(`keeps ${kind}`, async () => {
        const root = createDirectory({ "main.js": `${main} console.log("https://cdn/someone.wasm");` });
        const [name] = await buildAndListNames(root, one, { assetFileNames }, { enabled: false });
        const config = { plugins: [createEmitterPlugin(one)], output: { assetFileNames } };
        const { modules, warnings } = await rebuildApp(bundler, root, {}, config);
        assert.deepEqual([[...modules], warnings], [[[name, smaller]], []]);
        assert.equal(runApp(root), "1\nhttps://cdn/someone.wasm");
      });
    }

    for (const [kind, assetFileNames] of Object.entries(hashed)) {
      test(`regenerates ${kind}, wherever the script is`, async () => {
        const root = createDirectory({ "main.js": 'await import("./lazy.js");', "lazy.js": main });
        const expected = await buildAndListNames(root, smaller, { assetFileNames }, { enabled: false });
        for (const directory of ["assets", "large", "large/scripts"]) {
          const output = { assetFileNames, chunkFileNames: `${directory}/[name].js` };
          assert.deepEqual(await buildAndListNames(root, one, output), expected);
          assert.equal(runApp(root), "1");
        }
      });
    }

    test("replaces only whole names", async () => {
      const output = { assetFileNames: "[name]-[hash][extname]" };
      const [old] = await buildAndListNames(createDirectory({ "main.js": main }), one, output, { enabled: false });
      const others = `https://cdn/some${old} x.${old} x-${old} é${old} ${old}.map ${old}2 https://cdn/one.wasm`;
      const formatReferences = (name) => `https://cdn/${name}?v=1 /get?file=%2F${name} ${name}.`;
      const root = createDirectory({ "main.js": `${main} console.log("${others}\\n${formatReferences(old)}");` });
      const [name] = await buildAndListNames(root, one, output);
      assert.equal(runApp(root), `1\n${others}\n${formatReferences(name)}`);
    });

    test("keeps a file name that a plugin has fixed", async () => {
      const fixedNamePlugin = {
        name: "dictator",
        buildStart() {
          this.emitFile({ type: "asset", name: "one.wasm", fileName: "lib/one.wasm", source: one });
        },
      };
      const root = createDirectory({
        "main.js": `${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer("./lib/one.wasm"));`,
      });
      const { modules } = await buildApp(bundler, root, {}, { plugins: [fixedNamePlugin] });
      assert.deepEqual([[...modules], runApp(root)], [[["lib/one.wasm", smaller]], "1"]);
    });

    test("restores a pinned module under a plain name", async () => {
      const digestPlugin = {
        name: "pinner",
        generateBundle() {
          this.emitFile({ type: "asset", fileName: "pin.txt", source: computeIntegrity(one) });
        },
      };
      const root = createDirectory({
        "one.wasm": one,
        "main.js": `${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer(new URL("./one.wasm", import.meta.url)));`,
      });
      const config = { plugins: [digestPlugin], output: { assetFileNames: "[name][extname]" } };
      const { modules, warnings } = await buildApp(bundler, root, {}, config);
      assert.deepEqual(
        [[...modules.keys()], sortModules(modules), warnings, runApp(root)],
        [["one.wasm"], [one], [], "1"],
      );
    });
  });
}
