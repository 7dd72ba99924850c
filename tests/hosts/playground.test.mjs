// Tests the playground's main flows in Firefox and WebKit. tests/playground covers all of it in Chromium.
import assert from "node:assert/strict";
import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "esbuild";
import { launchFirefox } from "../support/firefox.mjs";
import { serveDirectory } from "../support/hosts.mjs";
import { createDirectory, importInstalled, root } from "../support/installed.mjs";
import { assembleWat, instantiateExports } from "../support/modules.mjs";
import { evaluateInWebKit, isWebKitInstalled } from "../support/webkit.mjs";

const { optimize } = await importInstalled("wasm-whittle");

const input = await assembleWat(`(module
  (func $count (param i32) (result i32) (i32.clz (local.get 0)))
  (func (export "scale") (param i32) (result i32) (i32.mul (call $count (local.get 0)) (i32.const 42))))`);

const site = createDirectory({ "scale.wasm": input });
cpSync(join(root, "web/playground/dist"), site, { recursive: true });
await build({
  entryPoints: [join(import.meta.dirname, "playground-page.mjs")],
  outfile: join(site, "flows.js"),
  bundle: true,
  format: "esm",
});
appendFileSync(join(site, "index.html"), '<script type="module" src="flows.js"></script>');

async function assertFlowsPassed({ failure, pageErrors, marks, results, output, error, editedOutput }) {
  assert.deepEqual({ failure, pageErrors }, { failure: undefined, pageErrors: [] });
  assert.deepEqual(marks[0], ["call $count"]);
  assert.ok(marks[1].includes("i32.clz"), `the output has marks on [${marks[1]}]`);
  assert.deepEqual(results, ["1260", "1260"]);
  assert.deepEqual(output, [...(await optimize(input)).bytes]);
  assert.match(error, /^Line 1, column 9: expected a minimum size/);
  assert.equal(instantiateExports(Uint8Array.from(editedOutput)).f(), 45);
}

test("Firefox opens a file, marks a rewrite, runs, downloads and edits text", async (context) => {
  await using firefox = await launchFirefox(await serveDirectory(context, site));
  await assertFlowsPassed(JSON.parse(await firefox.waitForLineOutput(/^result: (.*)$/)));
});

const skip = !isWebKitInstalled && "WebKitWebDriver and Xvfb must be on PATH";

test("WebKit opens a file, marks a rewrite, runs, downloads and edits text", { skip }, async (context) => {
  await assertFlowsPassed(await evaluateInWebKit(await serveDirectory(context, site), "globalThis.flowResult"));
});
