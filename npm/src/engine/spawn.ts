// Starts a worker from one of the package's scripts, on any origin.
import type { Worker as NodeWorker, WorkerOptions as NodeWorkerOptions } from "node:worker_threads";
import { getErrorMessage } from "../errors.js";

/** The subset of Trusted Types that this file uses. TypeScript's library does not declare it. */
interface ScriptPolicy {
  createScriptURL(url: string): string;
}
declare const trustedTypes: { createPolicy(name: string, rules: ScriptPolicy): ScriptPolicy };

/** The Trusted Types policy name, which a page must allow in its content security policy. */
const policyName = "wasm-whittle";
let policy: ScriptPolicy | undefined;
const importerURLs = new Map<string, string>();

/** Whether `url` is cross-origin. Such a script can be imported by a worker, but cannot be its entry point. */
function isCrossOrigin(url: string): boolean {
  return /^https?:/.test(url) && new URL(url).origin !== globalThis.origin;
}

function createImportScript(url: string): string {
  return `import ${JSON.stringify(url)};`;
}

/**
 * Returns a `blob:` URL of a script that imports `url`. It has the page's origin, which is required for posting a
 * module or a shared memory to the worker.
 */
function getImporterURL(url: string): string {
  const blobURL =
    importerURLs.get(url) ?? URL.createObjectURL(new Blob([createImportScript(url)], { type: "text/javascript" }));
  importerURLs.set(url, blobURL);
  return blobURL;
}

/** Creates a Trusted Types policy that accepts every URL. It receives only the package's script URLs. */
function createPolicy(): ScriptPolicy {
  const rules: ScriptPolicy = { createScriptURL: (url) => url };
  try {
    return trustedTypes.createPolicy(policyName, rules);
  } catch {
    // The host has no Trusted Types, or the page forbids the name. Its default policy may still accept a plain URL.
    return rules;
  }
}

export function spawnWebWorker(url: string): Worker {
  policy ??= createPolicy();
  const script = policy.createScriptURL(isCrossOrigin(url) ? getImporterURL(url) : url);
  try {
    return new globalThis.Worker(script, { type: "module" });
  } catch (cause) {
    const isUntrusted = cause instanceof TypeError && typeof script === "string" && "trustedTypes" in globalThis;
    if (!isUntrusted) throw cause;
    throw new Error(`the page must allow the Trusted Types policy "${policyName}" (${getErrorMessage(cause)})`, {
      cause,
    });
  }
}

/** Browsers report no cause when a worker's script fails to load, so the message lists the requirements. */
export function describeLoadFailure(url: string): string {
  const hint = isCrossOrigin(url)
    ? "; from another origin it needs CORS, and a worker-src with blob: and that origin"
    : "";
  return `${url} did not load${hint}`;
}

/** Starts a worker from `url` in Node, Deno or Bun. In Deno, `url` may be an HTTP URL. */
export function spawnNodeWorker(host: NodeJS.Process, url: string, options: NodeWorkerOptions = {}): NodeWorker {
  const script = /^https?:/.test(url) ? `data:text/javascript,${encodeURIComponent(createImportScript(url))}` : url;
  // The parent's flags, such as --input-type, may be invalid for the worker.
  return new (host.getBuiltinModule("node:worker_threads").Worker)(new URL(script), { execArgv: [], ...options });
}
