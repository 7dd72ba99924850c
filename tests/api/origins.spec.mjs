// Tests workers and worker threads when the package is cross-origin, and under Trusted Types.
import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { buildApp } from "../support/apps.mjs";
import { test } from "../support/browser.mjs";
import { createHeaders } from "../support/headers.mjs";
import { createHostApp, expectedAnswer, expectedOutcomes, input } from "../support/hosts.mjs";
import { createDirectory, dist } from "../support/installed.mjs";

const cors = { "Access-Control-Allow-Origin": "*" };
const policyHeader = "Content-Security-Policy";

/** Returns the app's script, whose `run` returns the optimized module's `expectedAnswer()`, or the error. */
const formatMainScript = (from) => `
  import { createOptimizer, initialize } from "${from}";
  export async function run(bytes) {
    await initialize({ threads: 3 });
    return createOptimizer().optimize(Uint8Array.fromBase64(bytes))
      .then(async (result) => (await WebAssembly.instantiate(result.bytes)).instance.exports.answer())
      .catch((error) => error.code + ": " + error.message);
  }`;

const runMain = (page, url) =>
  page.evaluate(async ([url, bytes]) => (await import(url)).run(bytes), [url, Buffer.from(input).toString("base64")]);

/** Creates a directory whose dist/ has a blank page, main.js and the package. */
async function createBuiltApp(bundler) {
  const root = createDirectory(
    bundler ? { "main.js": formatMainScript("wasm-whittle") } : { "dist/main.js": formatMainScript("./index.js") },
  );
  if (bundler) await buildApp(bundler, root);
  else cpSync(dist, join(root, "dist"), { recursive: true });
  writeFileSync(join(root, "dist/index.html"), "<!doctype html>");
  return root;
}

const getOrigin = (url) => new URL(url).origin;

test("every kind of job works from another origin, with Trusted Types and threads", async ({ page, serveSite }) => {
  const cdn = getOrigin(await serveSite(await createBuiltApp(), cors));
  const site = createDirectory({ "dist/index.html": '<!doctype html><script type="module" src="/page.js"></script>' });
  cpSync(createHostApp(), join(site, "dist"), { recursive: true });
  await page.goto(await serveSite(site, createHeaders({ cdn, trustedTypes: true, isolated: true })));
  expect(await page.evaluate((url) => globalThis.run(url, 3), `${cdn}/index.js`)).toEqual({
    outcomes: expectedOutcomes,
    workerThreadCount: 2,
  });
});

for (const bundler of [undefined, "vite", "webpack"]) {
  for (const fromCDN of [false, true]) {
    const name = `with ${bundler ?? "no bundler"}, from ${fromCDN ? "another" : "the page's"} origin`;
    test(`a worker and its threads start under Trusted Types, ${name}`, async ({ page, serveSite }) => {
      const root = await createBuiltApp(bundler);
      const cdn = fromCDN ? getOrigin(await serveSite(root, cors)) : undefined;
      await page.goto(await serveSite(root, createHeaders({ cdn, trustedTypes: true, isolated: true })));
      expect(await runMain(page, `${cdn ?? ""}/main.js`)).toBe(expectedAnswer);
      expect(page.workers()).toHaveLength(3);
    });
  }
}

test("a page that forbids Whittle's policy gets an error, and may use its default policy", async ({
  page,
  serveSite,
}) => {
  const policy = createHeaders({ trustedTypes: true })[policyHeader].replace("wasm-whittle", "default");
  await page.goto(await serveSite(await createBuiltApp(), { [policyHeader]: policy }));
  expect(await runMain(page, "/main.js")).toMatch(/^engine: .*must allow the Trusted Types policy "wasm-whittle"/);
  await page.evaluate(() => void trustedTypes.createPolicy("default", { createScriptURL: (url) => url }));
  expect(await runMain(page, "/main.js")).toBe(expectedAnswer);
});

test("a page that forbids blob: workers gets an error that names the required directive", async ({
  page,
  serveSite,
}) => {
  const root = await createBuiltApp();
  const cdn = getOrigin(await serveSite(root, cors));
  await page.goto(await serveSite(root, { [policyHeader]: createHeaders({ cdn })[policyHeader].replace("blob:", "") }));
  expect(await runMain(page, `${cdn}/main.js`)).toMatch(/^engine: .*worker\.js did not load.*worker-src with blob:/);
});
