// Times `createOptimizer` on a large file in Chromium, with and without cross-origin isolation.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "@playwright/test";
import { preview } from "vite";
import { useChromium } from "../scripts/lib/toolchain.ts";
import { temporaryDirectory } from "./measure.mjs";
import { resolvePackageFile } from "./modules.mjs";
import { formatInteger, formatTable } from "./tables.mjs";

const ISOLATION_HEADERS = {
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Embedder-Policy": "require-corp",
};

/** Prepended to the worker script. A memory never shrinks, so its final size is its peak size. */
const MEMORY_PROBE = `
  let engineMemory;
  WebAssembly.Memory = new Proxy(WebAssembly.Memory, { construct: (Memory, args) => (engineMemory = new Memory(...args)) });
  new BroadcastChannel("memory").onmessage = ({ target }) => target.postMessage(engineMemory.buffer.byteLength);`;

const PAGE = `<!doctype html><progress></progress><script type="module">
  import { createOptimizer } from "./index.js";
  const getMaxInterval = (times) => Math.max(...times.slice(1).map((time, index) => time - times[index]));
  globalThis.measureOptimization = async (level) => {
    const file = await (await fetch("esbuild.wasm")).blob();
    const [frames, steps] = [[performance.now()], [performance.now()]];
    const onFrame = () => requestAnimationFrame(onFrame, frames.push(performance.now()));
    const onProgress = (progress) => steps.push(performance.now()) && (document.querySelector("progress").value = progress);
    onFrame();
    await createOptimizer().optimize(file, { level }, { onProgress });
    const timing = { total: performance.now() - steps[0], steps: steps.length - 1, step: getMaxInterval(steps), frame: getMaxInterval(frames) };
    const channel = new BroadcastChannel("memory");
    channel.postMessage("size");
    return { ...timing, bytes: await new Promise((resolve) => (channel.onmessage = ({ data }) => resolve(data))) };
  };
</script>`;

function createSite() {
  const site = join(temporaryDirectory, "dist");
  cpSync(join(import.meta.dirname, "../npm/dist"), site, { recursive: true });
  cpSync(resolvePackageFile("esbuild-wasm/esbuild.wasm"), join(site, "esbuild.wasm"));
  writeFileSync(join(site, "worker.js"), MEMORY_PROBE + readFileSync(join(site, "worker.js"), "utf8"));
  writeFileSync(join(site, "index.html"), PAGE);
}

/**
 * @param {string} url
 * @param {string} level
 */
async function measurePage(url, level) {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
  try {
    const page = await browser.newPage();
    await page.goto(url);
    /** @type {{ total: number, steps: number, step: number, frame: number, bytes: number }} */
    const { total, steps, step, frame, bytes } = await page.evaluate(`measureOptimization("${level}")`);
    return [
      (total / 1000).toFixed(1),
      formatInteger(bytes / 1e6),
      String(steps),
      (step / 1000).toFixed(1),
      formatInteger(frame),
    ];
  } finally {
    await browser.close();
  }
}

export async function timeLargeFileInBrowser() {
  useChromium();
  createSite();
  const rows = [];
  for (const [kind, headers] of Object.entries({ Isolated: ISOLATION_HEADERS, Plain: {} })) {
    const options = { port: 0, host: "127.0.0.1", headers };
    const server = await preview({ root: temporaryDirectory, configFile: false, logLevel: "silent", preview: options });
    for (const level of ["Os", "Oz"])
      rows.push([`${kind}, -${level}`, ...(await measurePage(server.resolvedUrls?.local[0] ?? "", level))]);
    await server.close();
  }
  return formatTable(["Page", "Seconds", "Memory, MB", "Progress steps", "Longest step, s", "Longest frame, ms"], rows);
}
