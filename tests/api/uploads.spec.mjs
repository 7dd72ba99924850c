// Tests the API in a web page: bundled, on a development server, and unbundled.
import { createHash } from "node:crypto";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect } from "@playwright/test";
import { buildApp } from "../support/apps.mjs";
import { createUpload, runWithDevelopmentServer, strictPolicy, test } from "../support/browser.mjs";
import { createDirectory, dist, importInstalled } from "../support/installed.mjs";
import { createAnswerModule, readLargeModule } from "../support/modules.mjs";

const html = '<!doctype html><input type="file"><output></output><script type="module" src="./main.js"></script>';
const main = `
  import { createOptimizer } from "wasm-whittle";
  const optimizer = createOptimizer();
  document.querySelector("input").onchange = async ({ target }) => {
    document.querySelector("output").textContent = await optimizer
      .optimize(target.files[0])
      .then(async ({ bytes }) => (await WebAssembly.instantiate(bytes)).instance.exports.answer() + " in " + bytes.length)
      .catch((error) => error.code + ": " + error.message);
  };
  document.body.id = "ready";`;

async function expectUploadsToWork(page, url) {
  const input = await createAnswerModule(42);
  const { bytes } = await (await importInstalled("wasm-whittle")).optimize(input);
  await page.goto(url);
  await page.waitForSelector("#ready");
  await page.locator("input").setInputFiles(createUpload("empty.wasm", ""));
  await expect(page.locator("output")).toHaveText("wrong-file: the file is empty");
  await page.locator("input").setInputFiles(createUpload("app.wasm", input));
  await expect(page.locator("output")).toHaveText(`42 in ${bytes.length}`);
}

for (const bundler of ["vite", "webpack"]) {
  test(`an upload page built by ${bundler} works under a strict CSP`, async ({ page, serveSite }) => {
    const root = createDirectory({ "index.html": html, "main.js": main });
    const { modules, lines, warnings } = await buildApp(bundler, root);
    if (bundler === "webpack") writeFileSync(join(root, "dist/index.html"), html);
    expect([modules.size, lines.length, warnings]).toEqual([2, 2, []]);
    for (const line of lines) expect(line).toMatch(/left as it is: it is Whittle's own engine$/);
    const [small, full] = ["whittle.wasm", "whittle-full.wasm"].map((engine) =>
      [...modules.keys()].find((name) => modules.get(name).equals(readFileSync(join(dist, engine)))),
    );
    expect(full).toBeDefined();
    const fetched = new Set();
    page.context().on("request", (request) => fetched.add(new URL(request.url()).pathname.slice(1)));
    await expectUploadsToWork(page, await serveSite(root, strictPolicy));
    expect([...fetched].filter((path) => path.endsWith(".wasm"))).toEqual([small]);
  });
}

test("an upload page works on Vite's development server, with no configuration", async ({ page }) => {
  const root = createDirectory({ "index.html": html, "main.js": main });
  await runWithDevelopmentServer(root, [], (url) => expectUploadsToWork(page, url));
});

test.describe("without a bundler", () => {
  test.beforeEach(async ({ page, serveSite }) => {
    const root = createDirectory({
      "dist/index.html": "<!doctype html>",
      "dist/large.wasm": readLargeModule(),
      "dist/small.wasm": await createAnswerModule(42),
      "dist/elsewhere/engine.bin": readFileSync(join(dist, "whittle.wasm")),
      "dist/own-worker.js": `
        import { optimize } from "./whittle/index.js";
        onmessage = async ({ data }) => postMessage((await optimize(data)).report.inputSize);`,
    });
    cpSync(dist, join(root, "dist/whittle"), { recursive: true });
    await page.goto(await serveSite(root, strictPolicy));
  });

  test("the bytes are the same as in Node", async ({ page }) => {
    const hash = await page.evaluate(async () => {
      const { optimize } = await import("/whittle/index.js");
      const { bytes } = await optimize(await (await fetch("/large.wasm")).blob(), { level: "Oz" });
      return [...new Uint8Array(await crypto.subtle.digest("SHA-256", bytes))];
    });
    const { bytes } = await (await importInstalled("wasm-whittle")).optimize(readLargeModule(), { level: "Oz" });
    expect(hash).toEqual([...createHash("sha256").update(bytes).digest()]);
  });

  test("the full variant is fetched when a job first needs it, and only once", async ({ page }) => {
    const fetched = [];
    page.context().on("request", (request) => fetched.push(...(/whittle[\w-]*\.wasm$/.exec(request.url()) ?? [])));
    const runJobs = (policy) =>
      page.evaluate(async (policy) => {
        const { createOptimizer, optimize } = await import("/whittle/index.js");
        const input = await (await fetch("/small.wasm")).blob();
        globalThis.optimizer ??= createOptimizer();
        await optimizer.optimize(input, policy);
        await optimize(input, policy);
      }, policy);
    await runJobs({ level: "Oz", debug: "names", report: "full", lower: ["js"], target: [] });
    expect(fetched).toEqual(["whittle.wasm"]);
    for (const policy of [{ target: "safari15" }, {}, { debug: "lines" }]) {
      await runJobs(policy);
      expect(fetched).toEqual(["whittle.wasm", "whittle-full.wasm"]);
    }
  });

  test("cancellation, a timeout and running out of memory each fail only their job", async ({ page }) => {
    const outcomes = await page.evaluate(async () => {
      const optimizer = (await import("/whittle/index.js")).createOptimizer({ memoryLimit: 2 ** 26 });
      const [large, small] = await Promise.all(
        ["/large.wasm", "/small.wasm"].map(async (url) => (await fetch(url)).blob()),
      );
      const controller = new AbortController();
      const jobs = [
        optimizer.optimize(large, {}, { signal: controller.signal, onProgress: () => controller.abort() }),
        optimizer.optimize(large, {}, { timeLimit: 1 }),
        optimizer.optimize(new Uint8Array(2 ** 26), {}, { transfer: true }),
        optimizer.optimize(small),
      ];
      return (await Promise.allSettled(jobs)).map(({ status, reason }) => reason?.code ?? status);
    });
    expect(outcomes).toEqual(["aborted", "timeout", "out-of-memory", "fulfilled"]);
  });

  test("initialize reports a missing engine, and accepts one of any content type", async ({ page }) => {
    await page.route("**/whittle.wasm", (route) => route.abort());
    const [message, size] = await page.evaluate(async () => {
      const { initialize, createOptimizer } = await import("/whittle/index.js");
      const failure = await initialize({ wasmURL: "/missing.wasm" }).catch((error) => error.message);
      await initialize({ wasmURL: "/elsewhere/engine.bin" });
      return [failure, (await createOptimizer().optimize(await (await fetch("/small.wasm")).blob())).bytes.length];
    });
    expect(message).toMatch(/missing\.wasm: HTTP status 404/);
    expect(size).toBeGreaterThan(8);
  });

  test("the API loads in a page's own worker", async ({ page }) => {
    const size = await page.evaluate(async () => {
      const worker = new Worker("/own-worker.js", { type: "module" });
      worker.postMessage(await (await fetch("/small.wasm")).arrayBuffer());
      return new Promise((resolve) => worker.addEventListener("message", ({ data }) => resolve(data)));
    });
    expect(size).toBe((await createAnswerModule(42)).length);
  });
});
