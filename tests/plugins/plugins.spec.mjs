import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { sri } from "vite-plugin-sri3";
import { buildApp, computeIntegrity, createEmitterPlugin, FETCH_ANSWER_SOURCE } from "../support/apps.mjs";
import { runWithDevelopmentServer, test } from "../support/browser.mjs";
import { createDirectory, importInstalled } from "../support/installed.mjs";
import { createAnswerModule, getCustomSection, getWasmPackDirectory } from "../support/modules.mjs";

const html = '<!doctype html><output></output><script type="module" src="./main.js"></script>';
const formatOutputStatement = (value) => `document.querySelector("output").textContent = ${value};`;
const fromWorker = `await new Promise((resolve) => {
  new Worker(new URL("./worker.js", import.meta.url), { type: "module" }).onmessage = ({ data }) => resolve(data);
})`;
const worker = `${FETCH_ANSWER_SOURCE} fetchAnswer(new URL("./in-worker.wasm", import.meta.url)).then((answer) => postMessage(answer));`;

/** Creates modules with the given `names`, whose `answer()` returns 1, 2, 3 and so on. */
async function createNumberedModules(...names) {
  return Object.fromEntries(
    await Promise.all(names.map(async (name, index) => [name, await createAnswerModule(index + 1, 5000)])),
  );
}

async function buildPage(bundler, root) {
  const built = await buildApp(bundler, root);
  if (bundler === "webpack") writeFileSync(join(root, "dist/index.html"), html);
  return built;
}

function expectAllModulesOptimized({ modules, lines }, count) {
  expect([modules.size, lines.length]).toEqual([count, count]);
  for (const [name, bytes] of modules) expect(getCustomSection(bytes, "name"), name).toBeUndefined();
}

test("Vite: a module is optimized however it is referenced", async ({ page, serveSite }) => {
  const root = createDirectory({
    ...(await createNumberedModules(
      "url.wasm",
      "init.wasm",
      "esm.wasm",
      "in-worker.wasm",
      "public/files/fixed.wasm",
      "node_modules/library/own.wasm",
      "any/chosen.wasm",
    )),
    "node_modules/library/package.json": '{ "name": "library", "type": "module", "main": "index.js" }',
    "node_modules/library/index.js": 'export default new URL("own.wasm", import.meta.url);',
    "index.html": html.replace("<output>", '<link rel="prefetch" href="./url.wasm"><output>'),
    "worker.js": worker,
    "main.js": `
      import url from "./url.wasm?url";
      import init from "./init.wasm?init";
      import { answer } from "./esm.wasm";
      import library from "library";
      ${FETCH_ANSWER_SOURCE}
      const name = document.title || "chosen";
      ${formatOutputStatement(`[await fetchAnswer(url), (await init()).exports.answer(), answer(), ${fromWorker}, await fetchAnswer("./files/fixed.wasm"),
        await fetchAnswer(library), await fetchAnswer(new URL(\`./any/\${name}.wasm\`, import.meta.url))]`)}`,
  });
  expectAllModulesOptimized(await buildPage("vite", root), 7);
  const statuses = new Set();
  page.on("response", (response) => response.url().endsWith(".wasm") && statuses.add(response.status() < 400));
  await page.goto(await serveSite(root));
  await expect(page.locator("output")).toHaveText("1,2,3,4,5,6,7");
  expect([...statuses]).toEqual([true]);
});

test("Vite: an emitted module is renamed before vite-plugin-sri3 hashes the scripts", async ({ page, serveSite }) => {
  const root = createDirectory({
    "index.html": html,
    "main.js": `${FETCH_ANSWER_SOURCE} ${formatOutputStatement("await fetchAnswer(ASSET)")}`,
  });
  const plugins = [createEmitterPlugin(await createAnswerModule(1, 5000)), sri()];
  const plain = await buildApp("vite", root, { enabled: false }, { plugins });
  const built = await buildApp("vite", root, {}, { plugins });
  expectAllModulesOptimized(built, 1);
  expect([...built.modules.keys()]).not.toEqual([...plain.modules.keys()]);
  await page.goto(await serveSite(root));
  await expect(page.locator("script")).toHaveAttribute("integrity", /^sha384-/);
  await expect(page.locator("output")).toHaveText("1");
});

test("Vite: modules that a page pins are unchanged, in a worker too", async ({ page, serveSite }) => {
  const modules = await createNumberedModules("url.wasm", "in-worker.wasm");
  const [first, second] = Object.values(modules).map((bytes) => computeIntegrity(bytes));
  const formatCheckedFetch = (
    file,
  ) => `WebAssembly.instantiateStreaming(fetch(new URL("./${file}", import.meta.url), { integrity }))
    .then(({ instance }) => instance.exports.answer())`;
  const root = createDirectory({
    ...modules,
    "index.html": html.replace("<output>", `<output data-first="${first}" data-second="${second}">`),
    "worker.js": `onmessage = ({ data: integrity }) => ${formatCheckedFetch("in-worker.wasm")}.then(postMessage);`,
    "main.js": `
      const { first: integrity, second } = document.querySelector("output").dataset;
      const worker = new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
      const answered = new Promise((resolve) => { worker.onmessage = ({ data }) => resolve(data); });
      worker.postMessage(second);
      ${formatOutputStatement(`[await ${formatCheckedFetch("url.wasm")}, await answered]`)}`,
  });
  await buildApp("vite", root, {}, { plugins: [sri()] });
  await page.goto(await serveSite(root));
  await expect(page.locator("output")).toHaveText("1,2");
});

test("Vite's development server serves the original, or if enabled the optimized module", async ({ page }) => {
  const whittle = (await importInstalled("wasm-whittle/vite")).default;
  const input = await createAnswerModule(1, 5000);
  const { bytes } = await (await importInstalled("wasm-whittle")).optimize(input);
  for (const [enabled, size] of [
    [undefined, input.length],
    [true, bytes.length],
  ]) {
    const root = createDirectory({
      "app.wasm": input,
      "index.html": html,
      "main.js": `
        import url from "./app.wasm?url";
        const fetchSize = async (url) => (await (await fetch(url)).blob()).size;
        ${formatOutputStatement('[await fetchSize(url), await fetchSize(new URL("./app.wasm", import.meta.url))]')}`,
    });
    await runWithDevelopmentServer(root, [whittle({ enabled, log: false })], async (url) => {
      await page.goto(url);
      await expect(page.locator("output")).toHaveText(`${size},${size}`);
    });
  }
});

test("webpack: modules are optimized in a URL, an import and a worker", async ({ page, serveSite }) => {
  const root = createDirectory({
    ...(await createNumberedModules("url.wasm", "esm.wasm", "in-worker.wasm")),
    "worker.js": worker,
    "main.js": `
      import { answer } from "./esm.wasm";
      ${FETCH_ANSWER_SOURCE}
      ${formatOutputStatement(`[await fetchAnswer(new URL("./url.wasm", import.meta.url)), answer(), ${fromWorker}]`)}`,
  });
  expectAllModulesOptimized(await buildPage("webpack", root), 3);
  await page.goto(await serveSite(root));
  await expect(page.locator("output")).toHaveText("1,2,3");
});

const wasmPackImports = {
  web: 'import init, { compress, decompress } from "./pkg/brotli_wasm.js"; await init();',
  bundler: 'import { compress, decompress } from "./pkg/brotli_wasm.js";',
};
for (const bundler of ["vite", "webpack"]) {
  for (const [target, imports] of Object.entries(wasmPackImports)) {
    test(`${bundler}: optimizes wasm-pack's output for the target ${target}`, async ({ page, serveSite }) => {
      const root = createDirectory({
        "index.html": html,
        "main.js": `${imports}
          const packed = compress(new TextEncoder().encode("there and back ".repeat(99)));
          ${formatOutputStatement("packed.length < 99 && new TextDecoder().decode(decompress(packed)).slice(-15, -1)")}`,
      });
      cpSync(getWasmPackDirectory(target), join(root, "pkg"), { recursive: true });
      // Like wasm-pack's package.json, this has no `type` field, so the bundler detects the module format.
      writeFileSync(join(root, "pkg/package.json"), '{ "name": "pkg" }');
      const { modules } = await buildPage(bundler, root);
      expect(modules.size).toBe(1);
      const { bytes } = await (await importInstalled("wasm-whittle")).optimize(
        readFileSync(join(root, "pkg/brotli_wasm_bg.wasm")),
      );
      expect([...modules.values()][0].equals(bytes)).toBe(true);
      await page.goto(await serveSite(root));
      await expect(page.locator("output")).toHaveText("there and back");
    });
  }
}
