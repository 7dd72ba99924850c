// Builds the app of docs/fallback.md from the code blocks and the command on that page.
import { execSync } from "node:child_process";
import { cpSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect } from "@playwright/test";
import { readFiles } from "../support/apps.mjs";
import { strictPolicy, test } from "../support/browser.mjs";
import { createDirectory, root } from "../support/installed.mjs";

const recipe = readFileSync(join(root, "docs/fallback.md"), "utf8");
const blocks = recipe.matchAll(/^```\w+\n((?:\/\/|<!--) (\S+).*?)^```$/gms);
const files = Object.fromEntries(Array.from(blocks, ([, text, name]) => [name, text]));
const [, command] = /^```sh\n(.*)$/m.exec(recipe);

const withoutWasm = { "Content-Security-Policy": "default-src 'self'" };
const originals = ["sql.js/dist/sql-wasm-browser.wasm", "brotli-wasm/pkg.web/brotli_wasm_bg.wasm"];

function buildApp(changes) {
  const app = createDirectory({ ...files, ...changes });
  for (const name of ["sql.js", "brotli-wasm"])
    cpSync(join(root, "node_modules", name), join(app, "node_modules", name), { recursive: true });
  const PATH = join(root, "node_modules/.bin") + delimiter + process.env.PATH;
  execSync(command, { cwd: app, env: { ...process.env, PATH }, stdio: "pipe" });
  return app;
}

/** Runs the app, and returns how many runtimes and translations it fetched. */
async function runAndCountScripts(page, url) {
  const scripts = [];
  page.on("response", (response) => response.url().endsWith(".js") && scripts.push(response.text()));
  await page.goto(url);
  await expect(page.locator("output")).toHaveText("42: there and back");
  const texts = await Promise.all(scripts);
  const countMatchingScripts = (pattern) => texts.filter((text) => pattern.test(text)).length;
  return {
    runtimes: countMatchingScripts(/no translation of these bytes/),
    translations: countMatchingScripts(/^export default\s*\{\s*whittle:/),
  };
}

function checkFilesServedUnchanged(app) {
  const served = [...readFiles(join(app, "dist"), ".wasm").values()];
  return originals.map((name) => served.some((bytes) => bytes.equals(readFileSync(join(root, "node_modules", name)))));
}

test.describe("sql.js and a wasm-bindgen package, optimized by the plugin", () => {
  let app;
  test.beforeAll(() => {
    app = buildApp();
  });

  test("run as JavaScript under a policy without wasm-unsafe-eval", async ({ page, serveSite }) => {
    expect(checkFilesServedUnchanged(app)).toEqual([false, false]);
    await page.addInitScript(() => {
      globalThis.hostWebAssembly = WebAssembly;
    });
    expect(await runAndCountScripts(page, await serveSite(app, withoutWasm))).toEqual({ runtimes: 1, translations: 2 });
    const compiling = page.evaluate(() => hostWebAssembly.compile(Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0)));
    await expect(compiling).rejects.toThrow(/Content Security Policy/i);
  });

  test("run as JavaScript where there is no WebAssembly", async ({ page, serveSite }) => {
    await page.addInitScript(() => delete globalThis.WebAssembly);
    expect(await runAndCountScripts(page, await serveSite(app))).toEqual({ runtimes: 1, translations: 2 });
  });

  for (const [host, headers] of Object.entries({ "without a policy": {}, "with wasm-unsafe-eval": strictPolicy })) {
    test(`fetch nothing of the fallback ${host}`, async ({ page, serveSite }) => {
      const urls = [];
      page.on("request", (request) => urls.push(request.url()));
      expect(await runAndCountScripts(page, await serveSite(app, headers))).toEqual({ runtimes: 0, translations: 0 });
      expect(urls.filter((url) => url.includes("translation"))).toEqual([]);
    });
  }
});

test("the recipe works without the plugin, and with a relative base", async ({ page, serveSite }) => {
  const app = buildApp({ "vite.config.js": files["vite.config.js"].replace("plugins: [whittle()]", 'base: "./"') });
  expect(checkFilesServedUnchanged(app)).toEqual([true, true]);
  expect(await runAndCountScripts(page, await serveSite(app, withoutWasm))).toEqual({ runtimes: 1, translations: 2 });
});
