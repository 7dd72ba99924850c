// node interface-jobs.mjs JOB DIRECTORY: runs one interface once, on the files that `writeInputs` wrote to DIRECTORY.
import { readFileSync } from "node:fs";
import { join } from "node:path";

const [job = "", inputDirectory = ""] = process.argv.slice(2);

const importApi = () => import("../npm/dist/index.js");
const readInput = (name = "module.wasm") => readFileSync(join(inputDirectory, name));
const readFunctionIndex = () => Number(readInput("function.txt"));

/** @param {import("../npm/src/policy.js").Policy} policy */
const optimizeInput = async (policy, input = readInput()) => (await importApi()).optimize(input, policy);

/**
 * @param {import("vite").PluginOption[]} plugins
 * @param {string} entry
 */
async function buildWithVite(plugins, entry = "index.html") {
  const { build } = await import("vite");
  await build({
    root: inputDirectory,
    configFile: false,
    logLevel: "error",
    plugins,
    build: { rolldownOptions: { input: join(inputDirectory, entry) } },
  });
}

/**
 * @param {boolean} isWarm Whether the result must come from the cache.
 * @param {string} [entry]
 */
async function buildWithPlugin(isWarm, entry) {
  const { default: whittle } = await import("../npm/dist/vite.js");
  let logOutput = "";
  await buildWithVite(
    [whittle({ cacheDir: "cache", log: (/** @type {string} */ line) => (logOutput += line) })],
    entry,
  );
  if (!logOutput.includes("→") || logOutput.endsWith("cached") !== isWarm)
    throw new Error(
      `expected the plugin to log ${isWarm ? "a cached" : "an uncached"} optimization; got "${logOutput}"`,
    );
}

async function buildWithLoader() {
  const { default: webpack } = await import("webpack");
  let logOutput = "";
  const options = { cache: false, log: (/** @type {string} */ line) => (logOutput += line) };
  const rules = [{ test: /\.wasm$/, loader: join(import.meta.dirname, "../npm/dist/loader.js"), options }];
  const output = { path: join(inputDirectory, "dist") };
  await new Promise((resolve) =>
    webpack({ context: inputDirectory, mode: "production", entry: "./main.js", output, module: { rules } }, resolve),
  );
  if (!logOutput.includes("→")) throw new Error(`expected the loader to log an optimization; got "${logOutput}"`);
}

async function optimizeInputWithDwarf() {
  const { bytes, report } = await optimizeInput({ debug: "lines" }, readInput("dwarf.wasm"));
  if (!Buffer.from(bytes).includes(".debug_line"))
    throw new Error(`the output has no .debug_line section; warnings: ${report.warnings}`);
}

/** @type {Record<string, () => Promise<unknown>>} */
const JOBS = {
  optimize: () => optimizeInput({}),
  createOptimizer: async () =>
    (await importApi()).createOptimizer({ memoryLimit: Infinity, timeLimit: Infinity }).optimize(readInput()),
  vite: () => buildWithVite([]),
  "plugin-cold": () => buildWithPlugin(false),
  "plugin-warm": () => buildWithPlugin(true),
  base64: () => buildWithPlugin(false, "base64.js"),
  loader: buildWithLoader,
  inspect: async () => (await importApi()).inspect(readInput()),
  disassemble: async () => (await importApi()).disassemble(readInput(), readFunctionIndex()),
  "full-report": () => optimizeInput({ report: "full" }),
  trace: () => optimizeInput({ trace: readFunctionIndex() }),
  "source-map": () => optimizeInput({ sourceMap: String(readInput("module.wasm.map")) }),
  lines: optimizeInputWithDwarf,
  "symbol-map": () => optimizeInput({ symbolMap: String(readInput("symbols.txt")) }),
  lowering: () => optimizeInput({ lower: ["js", "sign-ext", "nontrapping-fptoint", "bulk-memory"] }),
  component: () => optimizeInput({}, readInput("component.wasm")),
};

const runJob = JOBS[job];
if (!runJob) throw new Error(`unknown job "${job}"; expected one of ${Object.keys(JOBS).join(", ")}`);
await runJob();
