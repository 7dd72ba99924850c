// Tests that builds that share `cacheDir` or a plugin object never emit each other's modules.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { wasm as rollupWasm } from "@rollup/plugin-wasm";
import { rollup } from "rollup";
import { createServer } from "vite";
import { buildApp, buildWithPlugin, createApp, integrations, readFiles, runApp } from "../support/apps.mjs";
import { createDirectory, importInstalled } from "../support/installed.mjs";
import { createAnswerModule, instantiateExports } from "../support/modules.mjs";

const [one, two] = [await createAnswerModule(1, 15_000), await createAnswerModule(2, 15_000)];

/** Returns a function that resolves once it has been called `count` times. */
function createBarrier(count) {
  const { promise, resolve } = Promise.withResolvers();
  let callCount = 0;
  return () => {
    if (++callCount === count) resolve();
    return promise;
  };
}

const byLoader = 'import load from "./app.wasm"; console.log((await load({})).instance.exports.answer());';
const byIntegration = 'import { answer } from "./app.wasm"; console.log(answer());';
const createRollupWasm = () => rollupWasm({ targetEnv: "auto-inline" });
const importers = {
  vite: [byIntegration, () => []],
  rollup: [byLoader, () => [createRollupWasm()]],
  rolldown: [byLoader, () => [createRollupWasm()]],
  esbuild: [byIntegration, () => integrations.esbuild.plugins],
};

for (const [bundler, [main, createPlugins]] of Object.entries(importers)) {
  test(`${bundler}: two builds both write their copy of app.wasm before either reads it`, async () => {
    const waitForBoth = createBarrier(2);
    const barrier =
      bundler === "esbuild"
        ? { name: "barrier", setup: ({ onLoad }) => onLoad({ filter: /app\.wasm$/ }, waitForBoth) }
        : {
            name: "barrier",
            load: { order: "pre", handler: (id) => (id.endsWith("app.wasm") ? waitForBoth() : null) },
          };
    const cacheDir = createDirectory();
    const roots = [one, two].map((bytes) => createDirectory({ "app.wasm": bytes, "main.js": main }));
    const results = await Promise.all(
      roots.map((root) => buildApp(bundler, root, { cacheDir }, { plugins: [barrier, ...createPlugins()] })),
    );
    assert.deepEqual(roots.map(runApp), ["1", "2"]);
    for (const { lines } of results) assert.match(lines.join(), /app\.wasm: 15,\d+ → /);
  });
}

test("vite: two development servers keep their own copies, and reload a changed module", async () => {
  const whittle = (await importInstalled("wasm-whittle/vite")).default;
  const cacheDir = createDirectory();
  const roots = [one, two].map((bytes) => createDirectory({ "app.wasm": bytes, "main.js": "" }));
  const servers = await Promise.all(
    roots.map((root) =>
      createServer({
        root,
        configFile: false,
        logLevel: "silent",
        server: { middlewareMode: true, ws: false, watch: null },
        plugins: [whittle({ enabled: true, cacheDir })],
      }),
    ),
  );
  try {
    const containers = servers.map(({ environments }) => environments.client.pluginContainer);
    const copies = [];
    for (const [index, container] of containers.entries())
      copies.push((await container.resolveId("./app.wasm", join(roots[index], "main.js"))).id);
    const readAnswers = () => copies.map((copy) => instantiateExports(fs.readFileSync(copy)).answer());
    assert.ok(copies.every((copy) => copy.startsWith(cacheDir)));
    assert.deepEqual(readAnswers(), [1, 2]);
    fs.writeFileSync(join(roots[0], "app.wasm"), await createAnswerModule(3, 15_000));
    await containers[0].watchChange(join(roots[0], "app.wasm"), { event: "update" });
    assert.deepEqual(readAnswers(), [3, 2]);
  } finally {
    await Promise.all(servers.map((server) => server.close()));
  }
});

test("vite: concurrent builds that share a plugin object emit their own public modules", async () => {
  const plugin = (await importInstalled("wasm-whittle/vite")).default({ log: false });
  const roots = [one, two].map((bytes) => createDirectory({ "public/app.wasm": bytes, "main.js": "" }));
  const barrier = { name: "barrier", buildStart: createBarrier(2) };
  await Promise.all(roots.map((root) => buildWithPlugin("vite", root, plugin, { plugins: [barrier] })));
  const outputs = roots.map((root) => fs.readFileSync(join(root, "dist/app.wasm")));
  assert.deepEqual(
    outputs.map((bytes) => [instantiateExports(bytes).answer(), bytes.length < one.length]),
    [
      [1, true],
      [2, true],
    ],
  );
});

test("rollup: a build from Rollup's cache emits the current module", async () => {
  const whittle = (await importInstalled("wasm-whittle/rollup")).default;
  const root = createDirectory({ "main.js": byLoader });
  let cache;
  for (const [index, bytes] of [one, two].entries()) {
    fs.writeFileSync(join(root, "app.wasm"), bytes);
    const plugins = [whittle({ log: false, cacheDir: join(root, "cache") }), createRollupWasm()];
    const bundle = await rollup({ input: join(root, "main.js"), plugins, cache });
    await bundle.write({ dir: join(root, "dist") });
    await bundle.close();
    cache = bundle.cache;
    assert.equal(runApp(root), String(index + 1));
  }
});

test("vite: a corrupt copy is rewritten", async () => {
  const root = createApp({ "app.wasm": one });
  await buildApp("vite", root);
  const cacheDir = join(root, "node_modules/.cache/wasm-whittle");
  const copies = [...readFiles(cacheDir, "app.wasm").keys()];
  assert.equal(copies.length, 1);
  fs.writeFileSync(join(cacheDir, copies[0]), two);
  await buildApp("vite", root);
  assert.equal(runApp(root), "1");
});
