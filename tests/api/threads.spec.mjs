// Tests worker threads in the browser, where they require a cross-origin-isolated page.
import { createHash } from "node:crypto";
import { cpSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { buildApp } from "../support/apps.mjs";
import { strictPolicy, test } from "../support/browser.mjs";
import { createHeaders } from "../support/headers.mjs";
import { createDirectory, dist, importInstalled } from "../support/installed.mjs";
import { readLargeModule } from "../support/modules.mjs";

const isolated = createHeaders({ isolated: true });
const html = '<!doctype html><script type="module" src="./main.js"></script>';
const formatMainScript = (from) => `
  import { createOptimizer, initialize, optimize } from "${from}";
  globalThis.run = async (options, inWorker) => {
    await initialize(options);
    const input = await (await fetch("/large.bin")).blob();
    const { bytes } = await (inWorker ? createOptimizer().optimize(input) : optimize(input));
    return [...new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))];
  };`;

let expected;
test.beforeAll(async () => {
  const { bytes } = await (await importInstalled("wasm-whittle")).optimize(readLargeModule());
  expected = [...createHash("sha256").update(bytes).digest()];
});

/** Checks the output and that one engine was fetched, and returns the number of running worker threads. */
async function countWorkerThreads(page, url, options, inWorker) {
  const engines = [];
  page.context().on("request", (request) => request.url().endsWith(".wasm") && engines.push(request.url()));
  await page.goto(url);
  await page.waitForFunction("globalThis.run !== undefined");
  expect(await page.evaluate((args) => globalThis.run(...args), [options, inWorker])).toEqual(expected);
  expect(engines).toHaveLength(1);
  return page.workers().length - (inWorker ? 1 : 0);
}

function createUnbundledSite() {
  const root = createDirectory({
    "dist/index.html": html,
    "dist/main.js": formatMainScript("./whittle/index.js"),
    "dist/large.bin": readLargeModule(),
  });
  cpSync(dist, join(root, "dist/whittle"), { recursive: true });
  return root;
}

for (const inWorker of [false, true]) {
  test(`an isolated page starts worker threads for ${inWorker ? "a worker" : "the main thread"}`, async ({
    page,
    serveSite,
  }) => {
    expect(
      await countWorkerThreads(page, await serveSite(createUnbundledSite(), isolated), { threads: 3 }, inWorker),
    ).toBe(2);
  });
}

test("a page that is not isolated starts no worker threads", async ({ page, serveSite }) => {
  expect(
    await countWorkerThreads(page, await serveSite(createUnbundledSite(), strictPolicy), { threads: 3 }, true),
  ).toBe(0);
});

test("no worker threads start if wasmURL is set", async ({ page, serveSite }) => {
  const options = { wasmURL: "/whittle/whittle.wasm" };
  expect(await countWorkerThreads(page, await serveSite(createUnbundledSite(), isolated), options, true)).toBe(0);
});

test("a site that lacks helper.js runs without worker threads", async ({ page, serveSite }) => {
  const root = createUnbundledSite();
  rmSync(join(root, "dist/whittle/helper.js"));
  await countWorkerThreads(page, await serveSite(root, isolated), { threads: 3 }, true);
});

for (const bundler of ["vite", "webpack"]) {
  test(`${bundler} emits the worker threads' script`, async ({ page, serveSite }) => {
    const root = createDirectory({ "index.html": html, "main.js": formatMainScript("wasm-whittle") });
    await buildApp(bundler, root);
    if (bundler === "webpack") writeFileSync(join(root, "dist/index.html"), html);
    writeFileSync(join(root, "dist/large.bin"), readLargeModule());
    expect(await countWorkerThreads(page, await serveSite(root, isolated), { threads: 2 }, true)).toBe(1);
  });
}
