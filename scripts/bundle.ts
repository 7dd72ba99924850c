// Builds npm/dist from npm/src and the engine in build/engine.
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type BuildOptions, build, type Plugin } from "esbuild";
import { setSharedMemoryFlag } from "../npm/src/engine/memory.ts";
import { engineFileNames } from "../npm/src/engine/variants.ts";
import { createEngineVersionTable } from "./lib/engine-versions.ts";
import { exitWithError, root, runProgram } from "./lib/process.ts";

const dist = join(root, "npm/dist");
const engineDirectory = join(root, "build/engine");
const glue = join(engineDirectory, "glue.cjs");
const bundlers = ["vite", "rollup", "rolldown", "webpack", "rspack", "esbuild"];
const manifest = JSON.parse(readFileSync(join(root, "package.json"), "utf8"));

const commonOptions: BuildOptions = {
  absWorkingDir: join(root, "npm/src"),
  outdir: dist,
  bundle: true,
  format: "esm",
  target: "es2022",
  alias: { "#glue": glue },
  // The glue's AMD branch would make webpack treat the package as an AMD module.
  define: {
    WHITTLE_VERSION: JSON.stringify(manifest.version),
    ENGINE_VERSIONS: JSON.stringify(createEngineVersionTable()),
    define: "undefined",
  },
  logLevel: "warning",
};

/** The worker scripts are minified here, because a bundler may copy them unchanged. */
const minifyOptions = { minifySyntax: true, minifyWhitespace: true };

/** The plugins share one copy of the API, which resolves the URLs of the engine and the worker. */
const externalApiPlugin: Plugin = {
  name: "api-is-external",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\.\.\/index\.js$/ }, () => ({ path: "./index.js", external: true })),
};

/** The assembler reads no file, so it uses the browser's WASI shim, which starts no worker and opens no directory. */
const assemblerAliases = {
  "@bytecodealliance/jco-transpile/wasm-tools": join(root, "npm/src/wat/wasm-tools.ts"),
  "@bytecodealliance/preview2-shim": join(root, "node_modules/@bytecodealliance/preview2-shim/dist/browser"),
};

/**
 * Both variants use the full variant's glue, which supplies a superset of the small variant's imports.
 *
 * Emscripten's glue detects the host only to locate files, which the package does itself. The detection is disabled,
 * because it would read `location` in workerd, which has a `WorkerGlobalScope` but no `location`.
 */
function writeGlue(): Promise<unknown> {
  const define = { window: "undefined", document: "undefined", WorkerGlobalScope: "undefined" };
  return build({ entryPoints: [join(engineDirectory, "whittle-full.cjs")], outfile: glue, minify: true, define });
}

/**
 * Bundlers detect the workers by the syntax `new Worker(new URL(…))` in engine/scripts.ts. That file is therefore
 * bundled with its identifiers unchanged, and without a line limit.
 */
async function writeApi(): Promise<void> {
  const externalScriptsPlugin: Plugin = {
    name: "scripts-are-external",
    setup: (bundler) =>
      bundler.onResolve({ filter: /\/scripts\.js$/ }, () => ({ path: "./scripts.js", external: true })),
  };
  const entryPoints = ["index.ts"];
  const { outputFiles } = await build({
    ...commonOptions,
    entryPoints,
    minify: true,
    plugins: [externalScriptsPlugin],
    write: false,
  });
  const stdin = { contents: outputFiles.map(({ text }) => text).join(""), resolveDir: join(root, "npm/src/engine") };
  await build({
    ...commonOptions,
    stdin,
    outdir: undefined,
    outfile: join(dist, "index.js"),
    minifySyntax: true,
    minifyWhitespace: true,
  });
}

function writeTypes(): void {
  runProgram("tsc", "--project", "npm", "--outDir", join(dist, "types"));
  for (const unexported of ["cli", "wat"]) rmSync(join(dist, "types", unexported), { recursive: true });
}

/** Optimizes each linked engine with Whittle itself. The optimized engines are published, and every test runs them. */
function writeEngines(): void {
  writeFileSync(
    join(dist, engineFileNames.full),
    setSharedMemoryFlag(readFileSync(join(engineDirectory, engineFileNames.full)), false),
  );
  // The engines are optimized with a shared memory, so that they are correct with both shared and unshared memory.
  const files = Object.values(engineFileNames);
  const names = process.env.WHITTLE_KEEP_NAMES ? ["--debug=names"] : [];
  const inputs = files.map((file) => join(engineDirectory, file));
  runProgram(
    "node",
    join(dist, "cli.js"),
    ...inputs,
    "--out-dir",
    dist,
    "-Os",
    "--converge",
    "--private-stack",
    "--strip-target-features",
    "--quiet",
    ...names,
  );
  for (const file of files) writeFileSync(join(dist, file), setSharedMemoryFlag(readFileSync(join(dist, file)), false));
}

if (!existsSync(join(engineDirectory, engineFileNames.full)))
  exitWithError("Build the engine first: npm run build -- engine");
rmSync(dist, { recursive: true, force: true });
await writeGlue();
await Promise.all([
  // The worker scripts are self-contained, so that they load quickly and need no bundler.
  build({
    ...commonOptions,
    entryPoints: { worker: "worker.ts", helper: "worker-thread.ts" },
    ...minifyOptions,
    minifyIdentifiers: true,
  }),
  build({ ...commonOptions, entryPoints: { runtime: "runtime/index.ts" }, target: "es2020" }),
  build({ ...commonOptions, entryPoints: ["demangle.ts"], minify: true }),
  writeApi(),
  build({
    ...commonOptions,
    entryPoints: { cli: "cli/main.ts" },
    target: "node26",
    platform: "node",
    splitting: true,
    chunkNames: "cli-[hash]",
    minifySyntax: true,
    alias: { ...commonOptions.alias, ...assemblerAliases },
  }),
  build({
    ...commonOptions,
    entryPoints: [...bundlers, "loader"].map((name) => `plugin/${name}.ts`),
    platform: "node",
    packages: "external",
    splitting: true,
    chunkNames: "plugin-[hash]",
    plugins: [externalApiPlugin],
  }),
]);
cpSync(join(root, "node_modules/gecko-profiler-demangle/index_bg.wasm"), join(dist, "demangler.wasm"));
const assembler = join(root, "node_modules/@bytecodealliance/jco-transpile/vendor");
for (const file of readdirSync(assembler).filter((name) => /^wasm-tools\..*wasm$/.test(name)))
  cpSync(join(assembler, file), join(dist, file));
writeEngines();
chmodSync(join(dist, "cli.js"), 0o755);
writeTypes();
