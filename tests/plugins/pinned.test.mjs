// A module whose digest appears in the build must be unchanged, or the app's integrity check fails.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { setTimeout } from "node:timers/promises";
import { build as esbuild } from "esbuild";
import {
  buildApp,
  bundlers,
  computeIntegrity,
  createCopyPlugin,
  createEmitterPlugin,
  createIntegrityScript,
  FETCH_ANSWER_SOURCE,
  formatUrlExpression,
  inlineRule,
  integrations,
  optimizeToBuffer,
  rebuildApp,
  runApp,
  sortModules,
  toDataUrl,
} from "../support/apps.mjs";
import { createDirectory, importInstalled } from "../support/installed.mjs";
import { assembleWat, createAnswerModule } from "../support/modules.mjs";

const [one, two, tiny] = (
  await Promise.all([createAnswerModule(1, 15_000), createAnswerModule(2, 15_000), createAnswerModule(3, 200)])
).map((bytes) => Buffer.from(bytes));
const pinned = /left as it is: .* holds a digest of it$/;

const computeDigest = (bytes, algorithm = "sha256") => createHash(algorithm).update(bytes).digest();

const inliners = {
  vite: {},
  rolldown: { moduleTypes: { ".wasm": "dataurl" } },
  webpack: inlineRule,
  rspack: inlineRule,
  esbuild: { loader: { ".wasm": "dataurl" } },
};

for (const bundler of bundlers) {
  describe(bundler, () => {
    test("skips a module whose digest is in another package, under its own name, and optimizes the rest", async () => {
      const root = createDirectory({
        "one.wasm": one,
        "two.wasm": two,
        "node_modules/pins/index.js": `export default "${computeIntegrity(one)}";`,
        "unused.js": `export default "${computeIntegrity(two)}";`,
        "main.js": `import integrity from "./node_modules/pins/index.js";
          ${createIntegrityScript(formatUrlExpression("one.wasm"), "integrity")} ${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer(${formatUrlExpression("two.wasm")}));`,
      });
      const plain = await buildApp(bundler, root, { enabled: false });
      const { modules, lines } = await rebuildApp(bundler, root);
      assert.equal(runApp(root), "1\n2");
      assert.deepEqual(sortModules(modules), sortModules([one, await optimizeToBuffer(two)]));
      assert.deepEqual(modules.get([...plain.modules].find(([, bytes]) => bytes.equals(one))[0]), one);
      assert.equal(lines.length, 2);
      assert.match(lines[0], pinned);
    });

    test("skips a pinned module that is inlined", async () => {
      const [byUrl, byImport] = [
        `const url = "${toDataUrl(tiny)}";`,
        `import url from "./tiny.wasm${bundler === "vite" ? "?url" : ""}";`,
      ];
      for (const source of bundler in inliners ? [byUrl, byImport] : [byUrl]) {
        const root = createDirectory({
          "tiny.wasm": tiny,
          "main.js": source + createIntegrityScript("url", `"${computeIntegrity(tiny)}"`),
        });
        assert.match((await buildApp(bundler, root, {}, inliners[bundler])).lines.join(), pinned);
        assert.equal(runApp(root), "3");
      }
    });

    test("skips a module whose translation to JavaScript is in the build", async () => {
      const { translate } = await importInstalled("wasm-whittle");
      const root = createDirectory({
        "one.wasm": one,
        "one.mjs": (await translate(one)).code,
        "main.js": `import { WebAssembly, install } from "wasm-whittle/runtime";
          import translation from "./one.mjs";
          install(translation);
          ${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer(${formatUrlExpression("one.wasm")}));`,
      });
      // Rollup alone does not resolve packages.
      const { lines } = await buildApp(bundler, root, {}, bundler === "rollup" ? { external: /^wasm-whittle/ } : {});
      assert.equal(runApp(root), "1");
      assert.match(lines.join(), pinned);
    });
  });
}

test("vite: a digest in public/ is found in any encoding", async () => {
  const computeBase64Digest = (bytes) => computeDigest(bytes, "sha512").toString("base64");
  const encoders = [
    (bytes) => JSON.stringify({ resources: { "app.wasm": computeIntegrity(bytes, "sha256") } }),
    (bytes) => `${computeDigest(bytes).toString("hex")}  app.wasm`,
    (bytes) => Buffer.from(`\uFEFF${computeDigest(bytes).toString("hex").toUpperCase()}`, "utf16le"),
    (bytes) => computeDigest(bytes, "md5").toString("hex"),
    (bytes) => computeDigest(bytes, "sha1").toString("base64"),
    (bytes) => computeDigest(bytes, "sha512").toString("base64url"),
    (bytes) => computeBase64Digest(bytes).replaceAll("+", "\\u002B").replaceAll("/", "\\/"),
    (bytes) => computeBase64Digest(bytes).replaceAll("+", "&#x2B;").replaceAll("/", "&#47;"),
    (bytes) => encodeURIComponent(computeBase64Digest(bytes)),
    (bytes) => JSON.stringify([...computeDigest(bytes)], null, 2),
    (bytes) => computeDigest(bytes).toString("hex").replace(/../g, "0x$&, "),
  ];
  const files = { "public/free.wasm": two };
  const modules = [];
  for (let value = 10; modules.length < encoders.length; value++) {
    const bytes = Buffer.from(await createAnswerModule(value));
    if (computeBase64Digest(bytes).includes("+") && computeBase64Digest(bytes).includes("/")) modules.push(bytes);
  }
  for (const [index, encode] of encoders.entries())
    Object.assign(files, {
      [`public/${index}.wasm`]: modules[index],
      [`public/pins/${index}`]: encode(modules[index]),
    });
  const manifest = 'Object.values((await (await fetch("./pins/0")).json()).resources)[0]';
  const root = createDirectory({ ...files, "main.js": createIntegrityScript('"./0.wasm"', manifest) });

  const built = await buildApp("vite", root);
  assert.deepEqual(sortModules(built.modules), sortModules([...modules, await optimizeToBuffer(two)]));
  assert.ok(built.lines.includes("public/0.wasm: left as it is: public/pins/0 holds a digest of it"));
  assert.match(runApp(root), /^\d\d$/);
});

test("vite: public/ and the bundle pin each other's modules", async () => {
  const root = createDirectory({
    "public/one.wasm": one,
    "two.wasm": two,
    "public/two.txt": computeIntegrity(two),
    "main.js": `{ ${createIntegrityScript('"./one.wasm"', "PIN")} }
      { ${createIntegrityScript(formatUrlExpression("two.wasm"), 'await (await fetch("./two.txt")).text()')} }`,
  });
  await buildApp("vite", root, {}, { define: { PIN: JSON.stringify(computeIntegrity(one)) } });
  assert.equal(runApp(root), "1\n2");
});

const fromManifest = 'await (await fetch("./pin.txt")).text()';

for (const bundler of ["vite", "rollup", "rolldown"]) {
  test(`${bundler}: a digest that another plugin emits pins a module, emitted or not`, async () => {
    const digestPlugin = {
      name: "pinner",
      generateBundle() {
        this.emitFile({ type: "asset", fileName: "pin.txt", source: computeIntegrity(one) });
      },
    };
    for (const url of [formatUrlExpression("one.wasm"), "(ASSET)"]) {
      const root = createDirectory({ "one.wasm": one, "main.js": createIntegrityScript(url, fromManifest) });
      const { modules, lines } = await buildApp(
        bundler,
        root,
        {},
        { plugins: [createEmitterPlugin(one), digestPlugin] },
      );
      assert.deepEqual([runApp(root), modules.size, lines.length], ["1", 1, 1]);
      assert.match(lines[0], pinned);
    }
  });

  test(`${bundler}: a script is not edited once another plugin has computed its digest`, async () => {
    const hasher = {
      name: "hasher",
      generateBundle: {
        order: "pre",
        handler(_options, bundle) {
          this.emitFile({ type: "asset", fileName: "pin.txt", source: computeIntegrity(bundle["main.js"].code) });
        },
      },
    };
    const root = createDirectory({ "main.js": `${FETCH_ANSWER_SOURCE} console.log(await fetchAnswer(ASSET));` });
    const plugins = [createEmitterPlugin(one)];
    // Simulates a plugin that precedes Whittle in the list.
    const first = { name: "first", options: (options) => ({ ...options, plugins: [hasher, ...options.plugins] }) };
    const { modules } = await buildApp(
      bundler,
      root,
      {},
      { plugins: [...plugins, bundler === "vite" ? { ...hasher, enforce: "pre" } : first] },
    );
    const readOutput = (name) => fs.readFileSync(join(root, "dist", name), "utf8");
    assert.deepEqual(
      [readOutput("pin.txt"), sortModules(modules)],
      [computeIntegrity(readOutput("main.js")), [await optimizeToBuffer(one)]],
    );
    assert.equal(runApp(root), "1");
  });
}

for (const bundler of ["webpack", "rspack"]) {
  test(`${bundler}: a digest that is emitted at the HTML stage pins a module, copied or not`, async () => {
    const digestPlugin = createCopyPlugin({ "pin.txt": computeIntegrity(one) }, "OPTIMIZE_INLINE");
    for (const [url, ...plugins] of [
      [formatUrlExpression("one.wasm")],
      ['"./one.wasm"', createCopyPlugin({ "one.wasm": one }, "ADDITIONAL")],
    ]) {
      const root = createDirectory({ "one.wasm": one, "main.js": createIntegrityScript(url, fromManifest) });
      assert.match((await buildApp(bundler, root, {}, { plugins: [...plugins, digestPlugin] })).lines.join(), pinned);
      assert.equal(runApp(root), "1");
    }
  });
}

test("esbuild: a pinned module is restored with `write: false`, and other plugins' onEnd runs once", async () => {
  const root = createDirectory({
    "one.wasm": one,
    "main.js": createIntegrityScript(formatUrlExpression("one.wasm"), "PIN"),
  });
  const ends = [];
  const writer = {
    name: "writer",
    setup({ initialOptions, onEnd }) {
      initialOptions.banner = { js: `${initialOptions.banner?.js ?? ""}const PIN = "${computeIntegrity(one)}";` };
      onEnd(({ outputFiles }) => {
        ends.push(outputFiles.length);
        fs.mkdirSync(join(root, "dist"));
        for (const { path, contents } of outputFiles) fs.writeFileSync(path, contents);
      });
    },
  };
  await buildApp("esbuild", root, {}, { write: false, plugins: [writer] });
  assert.deepEqual([ends, runApp(root)], [[2], "1"]);
});

const createPinnedApp = () =>
  createDirectory({
    "one.wasm": one,
    "main.js": createIntegrityScript(formatUrlExpression("one.wasm"), `"${computeIntegrity(one)}"`),
  });

test("esbuild: an earlier plugin's page names the final script, and each setup is disposed of", async () => {
  const root = createPinnedApp();
  let activeSetupCount = 0;
  const htmlPlugin = {
    name: "pager",
    setup({ onEnd, onDispose }) {
      activeSetupCount++;
      onDispose(() => activeSetupCount--);
      onEnd(({ metafile }) => {
        const script = Object.keys(metafile.outputs).find((name) => name.endsWith(".js"));
        fs.writeFileSync(join(root, "dist/main.js"), `import "../${script}";`);
      });
    },
  };
  const whittle = (await importInstalled("wasm-whittle/esbuild")).default;
  await esbuild({
    absWorkingDir: root,
    entryPoints: ["main.js"],
    entryNames: "[name]-[hash]",
    bundle: true,
    format: "esm",
    outdir: "dist",
    plugins: [htmlPlugin, whittle({ log: false })],
  });
  assert.equal(runApp(root), "1");
  // esbuild runs the `onDispose` callbacks asynchronously.
  await setTimeout(10);
  assert.equal(activeSetupCount, 0);
});

test("esbuild: a digest is found when the working directory is a link", async () => {
  const [root, elsewhere] = [createPinnedApp(), createDirectory({ "links/.keep": "" })];
  const link = join(elsewhere, "links/app");
  fs.symlinkSync(root, link);
  await buildApp("esbuild", elsewhere, {}, { absWorkingDir: link, outdir: join(elsewhere, "dist") });
  assert.equal(runApp(elsewhere), "1");
});

for (const [bundler, config] of Object.entries(integrations)) {
  test(`${bundler}: a pinned module that is imported as ESM is never linked wrongly`, async () => {
    const createImportingApp = (bytes) =>
      createDirectory({
        "app.wasm": bytes,
        "base.js": "export const unused = () => {}, used = () => {};",
        "main.js": `import { answer } from "./app.wasm"; console.log(answer()); self.pin = "${computeIntegrity(bytes)}";`,
      });
    const root = createImportingApp(one);
    assert.deepEqual([sortModules((await buildApp(bundler, root, {}, config)).modules), runApp(root)], [[one], "1"]);

    const other = createImportingApp(
      await assembleWat(
        `(module (import "./base.js" "unused" (func)) (import "./base.js" "used" (func $used))
          (func (export "answer") (result i32) (call $used) (i32.const 2)))`,
      ),
    );
    if (bundler !== "esbuild")
      return assert.rejects(buildApp(bundler, other, {}, config), /app\.wasm: .*fewer imports.*"exclude"/);
    await buildApp(bundler, other, {}, config);
    assert.equal(runApp(other), "2");
  });
}
