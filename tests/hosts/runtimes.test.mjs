// Tests the package in Deno and Bun, which implement Node's APIs.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import {
  createHostApp,
  expectedAnswer,
  expectedOutcomes,
  getExecutablePath,
  hostEnvironment,
  output,
  servePackage,
} from "../support/hosts.mjs";
import { command } from "../support/installed.mjs";
import { instantiateExports } from "../support/modules.mjs";

/** The command-line options of each runtime. Deno is granted only the documented permissions. */
const options = { deno: ["run", "--quiet", "--no-prompt", "--allow-read"], bun: ["run", "--no-install"] };

/** Returns the program's standard output. It must exit by itself, with an empty standard error. */
async function runInHost(host, cwd, ...args) {
  const env = { ...hostEnvironment, DENO_DIR: join(cwd, ".deno"), BUN_RUNTIME_TRANSPILER_CACHE_PATH: "0" };
  const { stdout, stderr } = await promisify(execFile)(getExecutablePath(host), [...options[host], ...args], {
    cwd,
    env,
  });
  assert.equal(stderr, "");
  return stdout;
}

for (const host of ["deno", "bun"]) {
  for (const threads of [1, 3]) {
    test(`${host} runs every kind of job, with threads: ${threads}`, async () => {
      const printed = await runInHost(host, createHostApp(), "runtime.js", "wasm-whittle", String(threads));
      assert.deepEqual(JSON.parse(printed), {
        outcomes: expectedOutcomes,
        workerThreadCount: host === "deno" ? 0 : threads - 1,
      });
    });
  }

  test(`${host} runs the command`, async () => {
    const cwd = createHostApp();
    const permissions = host === "deno" ? ["--allow-write", "--allow-env", "--allow-sys"] : [];
    await runInHost(host, cwd, ...permissions, command, "in.wasm", "-o", "out.wasm", "--quiet");
    const written = readFileSync(join(cwd, "out.wasm"));
    assert.ok(written.equals(output));
    assert.equal(instantiateExports(written).answer(), expectedAnswer);
  });
}

test("deno imports the package from a URL", async (context) => {
  const { host, origin } = new URL(await servePackage(context));
  const permissions = [`--allow-import=${host}`, `--allow-net=${host}`];
  const printed = await runInHost("deno", createHostApp(), ...permissions, "runtime.js", `${origin}/index.js`, "3");
  assert.deepEqual(JSON.parse(printed), { outcomes: expectedOutcomes, workerThreadCount: 0 });
});
