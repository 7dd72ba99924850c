// The module that every host optimizes, and the expected results.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { preview } from "vite";
import { createDirectory, dist, importInstalled } from "./installed.mjs";
import { assembleWat, instantiateExports } from "./modules.mjs";

/** Each step updates an exported global. The module is large enough to start two worker threads. */
function buildStepChain() {
  const formatMixStep = (factor) =>
    `(i32.mul (i32.const ${factor})) (i32.add (i32.const ${factor % 61})) (i32.add (i32.const 1))`;
  const steps = Array.from({ length: 1000 }, (_, step) => {
    const mixes = Array.from({ length: 24 }, (_, round) => formatMixStep((step * 24 + round) * 2 + 1));
    return `(func (export "step${step}") (global.get 0) ${mixes.join("")} (global.set 0))`;
  });
  return assembleWat(`(module
    (global (export "state") (mut i32) (i32.const 1))
    ${steps.join("")}
    (func (export "answer") (result i32) ${steps.map((_, step) => `(call ${step})`).join("")} (global.get 0)))`);
}

export const input = await buildStepChain();
export const expectedAnswer = instantiateExports(input).answer();
/** The output of optimizing `input` in Node. */
export const output = (await (await importInstalled("wasm-whittle")).optimize(input)).bytes;
assert.ok(output.length < 0.9 * input.length, "optimization must shrink the input by more than 10%");

const success = { answer: expectedAnswer, digest: createHash("sha256").update(output).digest().join() };

/** The expected result of host-programs/jobs.js. */
export const expectedOutcomes = {
  direct: success,
  disposed: "disposed",
  cancelled: "aborted",
  rejected: "wrong-file",
  timedOut: "timeout",
  tooLarge: "out-of-memory",
  fromBytes: success,
  fromBlob: success,
};

/** The environment for a host, which must not check for updates or send reports. */
export const hostEnvironment = { ...process.env, DO_NOT_TRACK: "1", DENO_NO_UPDATE_CHECK: "1" };

export const getExecutablePath = (host) => join(import.meta.dirname, "../hosts/node_modules/.bin", host);

/** Creates a directory in the installed project with the host programs, the input and `files`. */
export function createHostApp(files = {}) {
  const directory = createDirectory({ "in.wasm": input, ...files });
  cpSync(join(import.meta.dirname, "host-programs"), directory, { recursive: true });
  return directory;
}

/** Serves `directory` until the test ends, and returns its origin. */
export async function serveDirectory(context, directory, headers) {
  const server = await preview({
    root: directory,
    build: { outDir: "." },
    configFile: false,
    appType: "mpa",
    logLevel: "silent",
    preview: { port: 0, host: "127.0.0.1", headers },
  });
  context.after(() => server.close());
  return new URL(server.resolvedUrls.local[0]).origin;
}

/** Serves the package's files as a CDN does. */
export const servePackage = (context) => serveDirectory(context, dist, { "Access-Control-Allow-Origin": "*" });
