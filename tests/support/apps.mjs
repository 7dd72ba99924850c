// Builds an app with each bundler. The entry point is main.js, and the output is dist/main.js.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { wasmLoader as esbuildWasm } from "esbuild-plugin-wasm";
import { createDirectory, importInstalled } from "./installed.mjs";

/** Rolldown warns of slow plugins, which depends on the load of the machine. */
const isTimingWarning = (message) => /\[(PLUGIN|BUNDLER)_TIMINGS\]/.test(message);

async function buildWithRollup(start, root, plugin, { plugins = [], output, ...config }) {
  const warnings = [];
  const onLog = (level, log) => level === "warn" && !isTimingWarning(log.message) && warnings.push(log.message);
  const bundle = await start({ input: join(root, "main.js"), plugins: [plugin, ...plugins], onLog, ...config });
  await Promise.all(
    [output].flat().map((outputOptions) => bundle.write({ dir: join(root, "dist"), format: "es", ...outputOptions })),
  );
  await bundle.close();
  return warnings;
}

async function buildWithWebpack(start, root, plugin, { plugins = [], ...config }) {
  const compiler = start({
    context: root,
    mode: "production",
    entry: "./main.js",
    target: ["web", "es2022"],
    output: { path: join(root, "dist"), filename: "[name].js", module: true, library: { type: "module" }, clean: true },
    experiments: { asyncWebAssembly: true, outputModule: true },
    optimization: { minimize: false },
    performance: false,
    infrastructureLogging: { level: "error" },
    plugins: [plugin, ...plugins],
    ...config,
  });
  const stats = await new Promise((resolve, reject) => {
    compiler.run((error, result) => compiler.close(() => (error ? reject(error) : resolve(result))));
  });
  const { errors, warnings } = stats.toJson({ all: false, errors: true, warnings: true });
  if (errors.length > 0) throw new Error(errors.map(({ message }) => message).join("\n"));
  return warnings.map(({ message }) => message);
}

const builders = {
  async vite(root, plugin, { plugins = [], build, output, ...config }) {
    const vite = await import("vite");
    const warnings = [];
    const recordWarning = (message) => isTimingWarning(message) || warnings.push(message);
    const library = {
      input: join(root, "main.js"),
      preserveEntrySignatures: "strict",
      output: { entryFileNames: "main.js", ...output },
    };
    await vite.build({
      root,
      base: "./",
      configFile: false,
      logLevel: "warn",
      customLogger: { ...vite.createLogger("silent"), warn: recordWarning, warnOnce: recordWarning },
      plugins: [plugin, ...plugins],
      build: {
        modulePreload: false,
        target: "es2022",
        ...(readdirSync(root).includes("index.html") ? {} : { rolldownOptions: library }),
        ...build,
      },
      ...config,
    });
    return warnings;
  },
  rollup: async (...args) => buildWithRollup((await import("rollup")).rollup, ...args),
  rolldown: async (...args) => buildWithRollup((await import("rolldown")).rolldown, ...args),
  webpack: async (...args) => buildWithWebpack((await import("webpack")).default, ...args),
  rspack: async (...args) => buildWithWebpack((await import("@rspack/core")).rspack, ...args),
  async esbuild(root, plugin, { plugins = [], ...config }) {
    const { warnings } = await (await import("esbuild")).build({
      absWorkingDir: root,
      entryPoints: ["main.js"],
      bundle: true,
      format: "esm",
      outdir: "dist",
      logLevel: "silent",
      plugins: [plugin, ...plugins],
      ...config,
    });
    return warnings.map(({ text }) => text);
  },
};

export const bundlers = Object.keys(builders);

export function readFiles(directory, extension) {
  const names = readdirSync(directory, { recursive: true }).filter((name) => name.endsWith(extension));
  return new Map(names.sort().map((name) => [name, readFileSync(join(directory, name))]));
}

/** Builds with an existing instance of the plugin, and returns the bundler's warnings. */
export const buildWithPlugin = (bundler, root, plugin, config = {}) => builders[bundler](root, plugin, config);

/** Builds `root`, and returns the plugin's log lines, the bundler's warnings and the output modules by name. */
export async function buildApp(bundler, root, options = {}, config = {}) {
  const whittle = (await importInstalled(`wasm-whittle/${bundler}`)).default;
  const lines = [];
  const plugin = whittle({
    cacheDir: join(root, "node_modules/.cache/wasm-whittle"),
    log: (line) => lines.push(line),
    ...options,
  });
  const warnings = await buildWithPlugin(bundler, root, plugin, config);
  return { lines: lines.sort(), warnings, modules: readFiles(join(root, "dist"), ".wasm") };
}

export const FETCH_ANSWER_SOURCE =
  "export const fetchAnswer = async (url) => (await WebAssembly.instantiateStreaming(fetch(url))).instance.exports.answer();";

/** Returns an expression for the URL of the file `name`, relative to the script. */
export const formatUrlExpression = (name) => `new URL("./${name}", import.meta.url)`;
export const toDataUrl = (bytes) => `data:application/wasm;base64,${Buffer.from(bytes).toString("base64")}`;

/** Creates an app that prints the result of `answer()` for each of `modules`, which maps paths to bytes. */
export function createApp(modules) {
  const answers = Object.keys(modules).map((path) => `await fetchAnswer(${formatUrlExpression(path)})`);
  return createDirectory({ ...modules, "main.js": `${FETCH_ANSWER_SOURCE}\nconsole.log([${answers}].join());` });
}

/** Runs the built app, with a `fetch` that also reads files, and checks their `integrity`. */
export function runApp(root) {
  const script = `
    import { readFileSync } from "node:fs";
    import { pathToFileURL } from "node:url";
    const main = pathToFileURL("dist/main.js");
    const fetchData = fetch;
    globalThis.self = globalThis;
    const readAsDataUrl = (url) => "data:application/wasm;base64," + readFileSync(url, "base64");
    globalThis.fetch = (url, options) => fetchData(/^data:/.test(url) ? url : readAsDataUrl(new URL(url, main)), options);
    await import(main);`;
  return execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd: root, encoding: "utf8" }).trim();
}

export async function rebuildApp(bundler, root, ...settings) {
  rmSync(join(root, "dist"), { recursive: true, force: true });
  return buildApp(bundler, root, ...settings);
}

export const readScripts = (root) => [...readFiles(join(root, "dist"), ".js").values()].join();

export const sortModules = (modules) => [...modules.values()].sort(Buffer.compare);

export async function optimizeToBuffer(bytes, policy) {
  const { optimize } = await importInstalled("wasm-whittle");
  return Buffer.from((await optimize(bytes, policy)).bytes);
}

/** Returns a script that fetches `url` with `integrity` and prints `answer()`. Both arguments are expressions. */
export function createIntegrityScript(url, integrity) {
  return `const response = fetch(${url}, { integrity: ${integrity} });
    console.log((await WebAssembly.instantiateStreaming(response)).instance.exports.answer());`;
}

export const computeIntegrity = (bytes, algorithm = "sha384") =>
  `${algorithm}-${createHash(algorithm).update(bytes).digest("base64")}`;

/** Returns a Rollup-compatible plugin that emits `source` without resolving it, and replaces ASSET with its URL. */
export function createEmitterPlugin(source) {
  return {
    name: "emitter",
    transform(code) {
      if (!code.includes("ASSET)")) return null;
      const asset = this.emitFile({ type: "asset", name: "one.wasm", source });
      return code.replace("ASSET)", `import.meta.ROLLUP_FILE_URL_${asset})`);
    },
  };
}

/** Returns a webpack or Rspack plugin that emits `files` at the given `stage` of `processAssets`. */
export function createCopyPlugin(files, stage, info) {
  return (compiler) =>
    compiler.hooks.thisCompilation.tap("copy", (compilation) => {
      const { Compilation, sources } = compiler.webpack;
      compilation.hooks.processAssets.tap({ name: "copy", stage: Compilation[`PROCESS_ASSETS_STAGE_${stage}`] }, () => {
        for (const [name, contents] of Object.entries(files))
          compilation.emitAsset(name, new sources.RawSource(contents), info);
      });
    });
}

/** Returns a plugin that writes `bytes` to dist/late.wasm after the bundler has written its output. */
export function createPostBuildCopyPlugin(bundler, root, bytes) {
  const writeModule = () => writeFileSync(join(root, "dist/late.wasm"), bytes);
  if (bundler === "esbuild") return { name: "copy", setup: ({ onEnd }) => onEnd(writeModule) };
  if (bundler.endsWith("pack")) return (compiler) => compiler.hooks.afterEmit.tap("copy", writeModule);
  return { name: "copy", [bundler === "vite" ? "closeBundle" : "writeBundle"]: writeModule };
}

/** Makes webpack and Rspack inline a module as a data URL. */
export const inlineRule = { module: { rules: [{ test: /\.wasm$/, type: "asset/inline" }] } };

/** The configuration that each bundler needs to import a module as ESM. */
export const integrations = {
  vite: { build: { assetsInlineLimit: 0 } },
  webpack: {},
  rspack: {},
  esbuild: { plugins: [esbuildWasm()] },
};
