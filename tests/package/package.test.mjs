import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { gzipSync } from "node:zlib";
import { bundlers } from "../support/apps.mjs";
import { command, createDirectory, dist, project, root, tarball } from "../support/installed.mjs";
import { createAnswerModule, instantiateExports } from "../support/modules.mjs";

const input = await createAnswerModule(42);
const runProgram = (program, args, cwd) => execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" }).trim();

function assertToolSucceeds(tool, args, cwd = root) {
  const { status, stdout, stderr } = spawnSync(join(root, "node_modules/.bin", tool), args, { cwd, encoding: "utf8" });
  assert.equal(status, 0, stdout + stderr);
}

/** Prints `answer()` of the module optimized directly and in a worker. The process must exit without `dispose`. */
const program = `
  const input = process.getBuiltinModule("fs").readFileSync("in.wasm");
  Promise.all([whittle.optimize(input), whittle.createOptimizer().optimize(input)])
    .then((results) => Promise.all(results.map(({ bytes }) => WebAssembly.instantiate(bytes))))
    .then((loaded) => console.log(loaded.map(({ instance }) => instance.exports.answer()).join()));`;

test("the API, the plugins and the command load through import and require", () => {
  const node = process.execPath;
  const cwd = createDirectory({ "in.wasm": input });
  assert.equal(
    runProgram(node, ["--input-type=module", "-e", `import * as whittle from "wasm-whittle"; ${program}`], cwd),
    "42,42",
  );
  assert.equal(runProgram(node, ["-e", `const whittle = require("wasm-whittle"); ${program}`], cwd), "42,42");
  const names = `${JSON.stringify(bundlers)}.map((name) => typeof require("wasm-whittle/" + name)()).join()`;
  assert.equal(runProgram(node, ["-p", names], cwd), bundlers.map(() => "object").join());
  runProgram(command, ["in.wasm", "-o", "out.wasm"], cwd);
  assert.equal(instantiateExports(readFileSync(join(cwd, "out.wasm"))).answer(), 42);
});

test("every entry of exports loads by import and by require, with only the declared dependencies", () => {
  assert.deepEqual(
    readdirSync(join(project, "node_modules")).filter((name) => !name.startsWith(".")),
    ["wasm-whittle"],
  );
  const { exports } = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));
  const script = `
    import assert from "node:assert/strict";
    import { readFileSync } from "node:fs";
    import { createRequire } from "node:module";
    const require = createRequire(import.meta.url);
    const name = process.argv[1];
    if (name.endsWith(".wasm")) {
      for (const file of [require.resolve(name), new URL(import.meta.resolve(name))])
        assert.ok(WebAssembly.validate(readFileSync(file)));
    } else {
      const required = require(name);
      const imported = await import(name, name.endsWith(".json") ? { with: { type: "json" } } : {});
      assert.ok(Object.keys(imported).length > 0);
      assert.equal(required, imported.default ?? imported);
      if (name.endsWith("/loader")) assert.deepEqual([required.raw, imported.raw], [true, true]);
    }`;
  for (const subpath of Object.keys(exports))
    runProgram(process.execPath, ["--input-type=module", "-e", script, `wasm-whittle${subpath.slice(1)}`], project);
});

test("initialize loads the engine from another location, and recovers from a failed load", () => {
  const cwd = createDirectory({ "in.wasm": input, "engine.bin": readFileSync(join(dist, "whittle.wasm")) });
  // Copies index.js to a directory that contains no engine file.
  const script = createDirectory({ "index.js": readFileSync(join(dist, "index.js")) });
  const formatScript = (options) => `
    import assert from "node:assert";
    import { readFileSync } from "node:fs";
    import { initialize, optimize } from ${JSON.stringify(join(script, "index.js"))};
    await assert.rejects(optimize(readFileSync("in.wasm")), { code: "engine", message: /cannot load .*whittle-full.wasm/ });
    await initialize(${options});
    console.log((await optimize(readFileSync("in.wasm"))).report.inputSize);`;
  for (const options of [
    '{ wasmURL: "engine.bin" }',
    '{ wasmModule: new WebAssembly.Module(readFileSync("engine.bin")) }',
  ])
    assert.equal(
      runProgram(process.execPath, ["--input-type=module", "-e", formatScript(options)], cwd),
      String(input.length),
    );
});

test("the API is one script without imports or eval, and a page's total download is under 400 KB gzipped", () => {
  for (const script of ["index.js", "worker.js", "helper.js"])
    assert.doesNotMatch(
      readFileSync(join(dist, script), "utf8"),
      /^import |\bimport\(|\beval\(|new Function|unplugin|parseArgs/m,
    );
  const sizes = ["index.js", "worker.js", "helper.js", "whittle.wasm"].map(
    (name) => gzipSync(readFileSync(join(dist, name))).length,
  );
  assert.ok(sizes.reduce((sum, size) => sum + size) < 400_000, sizes.join(" + "));
});

test("the package installs no wasm-opt, and no Binaryen files", () => {
  const programs = readdirSync(join(project, "node_modules/.bin"));
  assert.ok(programs.includes("whittle") && !programs.includes("wasm-opt"), programs.join());
  assert.doesNotMatch(readFileSync(join(project, "package-lock.json"), "utf8"), /binaryen/i);
});

test("publint reports no problems", () => assertToolSucceeds("publint", ["run", tarball, "--strict"]));

test("the types are correct in every module resolution mode", () =>
  assertToolSucceeds("attw", [
    tarball,
    "--profile",
    "esm-only",
    "--exclude-entrypoints",
    "whittle.wasm",
    "whittle-full.wasm",
    "whittle-extended.wasm",
    "whittle-translator.wasm",
  ]));

test("typical usage type-checks, from ESM and CommonJS", () => {
  const use = `
    import { createOptimizer, optimize, type Policy } from "wasm-whittle";
    export async function use(file: File, policy: Policy): Promise<string> {
      await WebAssembly.compile((await createOptimizer().optimize(file, policy)).bytes);
      // @ts-expect-error
      await optimize(file, { level: "O5" });
      return (await optimize(file, { sourceMap: "{}" })).sourceMap;
    }`;
  const compilerOptions = { module: "nodenext", target: "es2022", strict: true, noEmit: true, types: [] };
  assertToolSucceeds(
    "tsc",
    [],
    createDirectory({ "a.mts": use, "b.cts": use, "tsconfig.json": JSON.stringify({ compilerOptions }) }),
  );
});

test("the plugins and the loader have the types of their bundlers, by import and by require", () => {
  const configTypes = {
    vite: ["vite", "UserConfig"],
    rollup: ["rollup", "RollupOptions"],
    rolldown: ["rolldown", "RolldownOptions"],
    webpack: ["webpack", "Configuration"],
    rspack: ["@rspack/core", "Configuration"],
    esbuild: ["esbuild", "BuildOptions"],
  };
  const createSource = (declareImport) =>
    Object.entries(configTypes)
      .map(
        ([bundler, [packageName, type]]) => `${declareImport(bundler)}
          export const ${bundler}Config: import("${packageName}").${type} = { plugins: [${bundler}({ cache: false })] };
          // @ts-expect-error
          ${bundler}({ level: "Oz" });`,
      )
      .concat(declareImport("loader"), "export const isRaw: boolean = loader.raw;")
      .join("\n");
  const compilerOptions = { module: "nodenext", strict: true, noEmit: true, skipLibCheck: true, types: [] };
  const cwd = createDirectory({
    "a.mts": createSource((name) => `import ${name} from "wasm-whittle/${name}";`),
    "b.cts": createSource((name) => `import ${name} = require("wasm-whittle/${name}");`),
    "tsconfig.json": JSON.stringify({ compilerOptions }),
  });
  // The package's declarations resolve each bundler from the package's own location.
  cpSync(join(project, "node_modules/wasm-whittle"), join(cwd, "node_modules/wasm-whittle"), { recursive: true });
  for (const [packageName] of Object.values(configTypes)) {
    const link = join(cwd, "node_modules", packageName);
    mkdirSync(dirname(link), { recursive: true });
    symlinkSync(join(root, "node_modules", packageName), link);
  }
  assertToolSucceeds("tsc", [], cwd);
});
