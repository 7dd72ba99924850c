// Tests size budgets and logging in production builds.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import {
  buildApp,
  bundlers,
  createApp,
  createPostBuildCopyPlugin,
  optimizeToBuffer,
  rebuildApp,
} from "../support/apps.mjs";
import { createDirectory } from "../support/installed.mjs";
import { createAnswerModule } from "../support/modules.mjs";

const [one, two] = [await createAnswerModule(1, 15_000), await createAnswerModule(2, 15_000)];

for (const bundler of bundlers) {
  describe(bundler, () => {
    test("logs a module that is copied after the build, and logs each module once", async () => {
      const root = createApp({ "one.wasm": one });
      const plugins = [createPostBuildCopyPlugin(bundler, root, two)];
      const lines = [];
      await buildApp(bundler, root, { log: (line) => lines.push(line) }, { plugins });
      assert.equal(lines.length, 2);
      assert.match(lines[1], /dist\/late\.wasm: left as it is: it was copied to the output outside the bundler/);
    });

    test("fails over a budget, with a warm cache too", async () => {
      const root = createApp({ "one.wasm": one });
      const { length } = await optimizeToBuffer(one);
      const overrun = /one\.wasm: its raw size is 15,\d+ bytes, which is 1 over the budget/;
      await assert.rejects(buildApp(bundler, root, { budget: { raw: length - 1 } }), overrun);
      assert.match((await rebuildApp(bundler, root, { budget: { raw: length, gzip: "1kB" } })).lines[0], /cached$/);
      await assert.rejects(rebuildApp(bundler, root, { budget: "brotli=20" }), /one\.wasm: its brotli size is/);
    });

    test("reports that cacheDir is a file", async () => {
      const root = createApp({ "one.wasm": one });
      const messages = await buildApp(bundler, root, { cacheDir: join(root, "main.js") }).then(
        ({ warnings }) => warnings,
        String,
      );
      assert.match(String(messages), /cannot write to "cacheDir": .*main\.js is a file, and must be a directory/);
      assert.doesNotMatch(String(messages), /EEXIST|ENOTDIR/);
    });
  });
}

test("a budget covers bare base64, and an invalid budget is rejected", async () => {
  const root = createDirectory({ "main.js": `WebAssembly.compile(decode("${Buffer.from(one).toString("base64")}"));` });
  await assert.rejects(buildApp("esbuild", root, { budget: "raw=1kB" }), /main\.js: its raw size is/);
  await assert.rejects(buildApp("esbuild", root, { budget: "250kB" }), /a budget must be raw=SIZE/);
});
