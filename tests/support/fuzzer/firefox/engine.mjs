// Runs the fuzzer's host in Firefox's SpiderMonkey.
import { once } from "node:events";
import { createServer } from "node:http";
import { basename, join } from "node:path";
import { json } from "node:stream/consumers";
import { build } from "esbuild";
import { launchFirefox } from "../../firefox.mjs";
import { subtypedExportsBytes } from "../node-engine.mjs";

/** Enables cross-origin isolation, which shared memory requires. */
const HEADERS = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

async function bundleScripts() {
  const { outputFiles } = await build({
    entryPoints: ["page.mjs", "worker.mjs"].map((name) => join(import.meta.dirname, name)),
    outdir: "/",
    outExtension: { ".js": ".mjs" },
    bundle: true,
    format: "esm",
    write: false,
  });
  return new Map(outputFiles.map(({ path, text }) => [`/${basename(path)}`, text]));
}

/** Returns an engine like `runInNode`, but asynchronous and disposable. Runs must not overlap. */
export async function startFirefoxEngine() {
  const scripts = await bundleScripts();
  const server = createServer(async (request, response) => {
    if (request.url === "/exchange") return server.emit("exchange", await json(request), response);
    const script = scripts.get(request.url);
    response.writeHead(200, { ...HEADERS, "Content-Type": script ? "text/javascript" : "text/html" });
    response.end(script ?? '<!doctype html><script type="module" src="/page.mjs"></script>');
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const firstExchange = once(server, "exchange");
  const firefox = await launchFirefox(`http://127.0.0.1:${server.address().port}/`);
  let [, pendingResponse] = await firstExchange;

  const runInFirefox = async (bytes, imports, { seed, closedWorld, timeout }) => {
    const subtypedExports = subtypedExportsBytes.toBase64();
    const request = { bytes: bytes.toBase64(), subtypedExports, imports, seed, closedWorld, timeout };
    pendingResponse.end(JSON.stringify(request));
    const [result, response] = await once(server, "exchange");
    pendingResponse = response;
    if (result.error) throw new Error(result.error);
    return result;
  };
  runInFirefox[Symbol.asyncDispose] = async () => {
    await firefox[Symbol.asyncDispose]();
    server.close().closeAllConnections();
  };
  return runInFirefox;
}
