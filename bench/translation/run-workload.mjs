// node run-workload.mjs NAME MODULE [SETUP]: prints a workload's duration in seconds and a digest of its result. SETUP
// is a script that replaces the global `WebAssembly`; the duration includes loading it.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { WORKLOADS } from "./workloads.mjs";

const [name, path = "", setupScript] = process.argv.slice(2);
const bytes = readFileSync(path);
const start = performance.now();
if (setupScript) {
  Reflect.deleteProperty(globalThis, "WebAssembly");
  await import(pathToFileURL(setupScript).href);
}
const result = await WORKLOADS.find((workload) => workload.name === name)?.runWorkload(bytes);
const seconds = (performance.now() - start) / 1000;
console.log(JSON.stringify({ seconds, digest: createHash("sha256").update(`${result}`).digest("hex") }));
