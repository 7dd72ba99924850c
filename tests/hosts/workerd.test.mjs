// Tests the package in Cloudflare's workerd, which has no file system, workers or run-time WebAssembly compilation.
// The optimized modules run in Node.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { createHostApp, expectedAnswer, getExecutablePath, hostEnvironment, input, output } from "../support/hosts.mjs";
import { root } from "../support/installed.mjs";
import { instantiateExports } from "../support/modules.mjs";

/** Serves support/host-programs/workerd.js in workerd until the test ends, and returns its origin. */
async function startWorkerd(context, settings) {
  const cwd = createHostApp({ "wrangler.json": JSON.stringify({ name: "app", main: "workerd.js", ...settings }) });
  const env = { ...hostEnvironment, WORKERD_ESBUILD: join(root, "node_modules/.bin/esbuild") };
  const args = ["serve", "wrangler.json", "--socket-addr", "http=127.0.0.1:0", "--control-fd", "3"];
  const server = spawn(getExecutablePath("workerd"), args, {
    cwd,
    env,
    stdio: ["ignore", "inherit", "inherit", "pipe"],
  });
  context.after(() => server.kill("SIGKILL"));
  for await (const line of createInterface({ input: server.stdio[3] }))
    return `http://127.0.0.1:${JSON.parse(line).port}`;
  assert.fail("workerd exited before it reported a port");
}

/** The later `compatibility_date` enables `nodejs_compat`. */
const configurations = {
  "with the web's APIs alone": { compatibility_date: "2024-01-01" },
  "with Node's APIs": { compatibility_date: "2026-11-01" },
};

for (const [name, settings] of Object.entries(configurations)) {
  test(`workerd ${name}`, async (context) => {
    const origin = await startWorkerd(context, settings);
    const postRequest = (path, body) => fetch(origin + path, { method: "POST", body });
    const fetchErrorText = async (path, body) => (await postRequest(path, body)).text();

    await context.test(
      "optimizes with wasmModule, for several requests at once and after a rejected input",
      async () => {
        assert.equal(await fetchErrorText("/direct", ""), "wrong-file: the file is empty");
        for (const response of await Promise.all([1, 2, 3].map(() => postRequest("/direct", input)))) {
          const bytes = await response.bytes();
          assert.equal(response.status, 200, new TextDecoder().decode(bytes));
          assert.deepEqual(bytes, output);
          assert.equal(instantiateExports(bytes).answer(), expectedAnswer);
        }
      },
    );

    await context.test("explains the fix for a missing engine, and for unavailable workers", async () => {
      assert.match(
        await fetchErrorText("/without-engine", input),
        /^engine: .*pass wasmModule or wasmURL to initialize/,
      );
      assert.match(await fetchErrorText("/in-worker", input), /^engine: .*call optimize instead/);
    });

    await context.test("names the full variant for a job that needs it, and accepts it as wasmModule", async () => {
      assert.match(await fetchErrorText("/lowered", input), /^engine: .*needs wasm-whittle\/whittle-full\.wasm/);
      assert.deepEqual(await (await postRequest("/full-variant", input)).bytes(), output);
    });
  });
}
