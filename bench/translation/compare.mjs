// Compares Whittle's translations with the output of wasm2js and with polywasm, which translates at run time.
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { brotliCompressSync } from "node:zlib";
import { transformSync } from "esbuild";
import { translate } from "../../npm/dist/index.js";
import { temporaryDirectory } from "../measure.mjs";
import { getWasmOptFlags, resolvePackageFile, selectItemsByName } from "../modules.mjs";
import { computeGeometricMean, describeRuns, formatInteger, formatTable } from "../tables.mjs";
import { WORKLOADS } from "./workloads.mjs";

/** @param {string} path */
const formatSpecifier = (path) => JSON.stringify(pathToFileURL(path).href);

/** @param {string} name @param {string} text */
function writeTemporaryFile(name, text) {
  writeFileSync(join(temporaryDirectory, name), text);
  return join(temporaryDirectory, name);
}

/**
 * Minifies `code` and writes it to the temporary file `name`. Returns its import specifier and Brotli size.
 * @param {string} name
 * @param {string} code
 */
function writeMinifiedModule(name, code) {
  const minified = transformSync(code, { minify: true, format: "esm" }).code;
  return { specifier: formatSpecifier(writeTemporaryFile(name, minified)), size: brotliCompressSync(minified).length };
}

/**
 * Translates the module at `path`, and writes one script per tool that installs it as the global `WebAssembly`.
 * @param {string} name
 * @param {string} path
 */
async function prepareSetupScripts(name, path) {
  const whittleModule = writeMinifiedModule(`${name}.whittle.mjs`, (await translate(readFileSync(path))).code);
  const { types, imports } = (await import(JSON.parse(whittleModule.specifier))).default;
  const options = [
    "-O2",
    "--emscripten",
    ...(await getWasmOptFlags(path)),
    "-o",
    join(temporaryDirectory, "output.js"),
  ];
  execFileSync(process.execPath, [resolvePackageFile("binaryen/bin/wasm2js"), path, ...options]);
  const wasm2jsModule = writeMinifiedModule(
    `${name}.wasm2js.mjs`,
    `${readFileSync(join(temporaryDirectory, "output.js"))}\nexport default instantiate;`,
  );
  const scripts = [
    `import { install } from ${formatSpecifier(join(import.meta.dirname, "../../npm/dist/runtime.js"))};
     import translation from ${whittleModule.specifier};
     install(translation);`,
    `import { createWebAssemblyApi } from ${formatSpecifier(join(import.meta.dirname, "wasm2js.mjs"))};
     import instantiate from ${wasm2jsModule.specifier};
     globalThis.WebAssembly = createWebAssemblyApi(instantiate, ${JSON.stringify({ types, imports })});`,
    `import { WebAssembly } from ${formatSpecifier(resolvePackageFile("polywasm/index.min.js"))};
     globalThis.WebAssembly = WebAssembly;`,
  ];
  return {
    setupScripts: scripts.map((text, i) => writeTemporaryFile(`set-up-${i}.mjs`, text)),
    whittleSize: whittleModule.size,
    wasm2jsSize: wasm2jsModule.size,
  };
}

/**
 * Runs run-workload.mjs with `args`. `seconds` is NaN if the process fails.
 * @param {string[]} args
 * @returns {{ seconds: number, digest?: string }}
 */
function runWorkload(...args) {
  const { status, stdout } = spawnSync(process.execPath, [join(import.meta.dirname, "run-workload.mjs"), ...args]);
  return status === 0 ? JSON.parse(`${stdout}`) : { seconds: NaN };
}

/** @param {number} value */
const formatMeasurement = (value) => (Number.isNaN(value) ? "fails" : value.toFixed(2));

/** @param {(typeof WORKLOADS)[number]} workload @param {number} runCount */
async function compareOnWorkload({ name, file }, runCount) {
  console.error(name);
  const path = resolvePackageFile(file);
  const { setupScripts, whittleSize, wasm2jsSize } = await prepareSetupScripts(name, path);
  const rounds = Array.from({ length: runCount }, () => [
    runWorkload(name, path),
    ...setupScripts.map((setupScript) => runWorkload(name, path, setupScript)),
  ]);
  if (new Set(rounds.flat().flatMap(({ digest }) => digest ?? [])).size > 1)
    throw new Error(`the result digests of workload ${name} differ between runs`);
  const seconds = [0, 1, 2, 3].map((tool) => Math.min(...rounds.map((round) => round[tool]?.seconds ?? NaN)));
  const [, whittleSeconds = NaN, ...otherSeconds] = seconds;
  if (Number.isNaN(whittleSeconds)) throw new Error(`workload ${name} failed on Whittle's translation`);
  const ratios = [...otherSeconds.map((toolSeconds) => toolSeconds / whittleSeconds), whittleSize / wasm2jsSize];
  return {
    ratios,
    cells: [name, ...seconds.map(formatMeasurement), `${formatInteger(whittleSize)} / ${formatInteger(wasm2jsSize)}`],
  };
}

const HEADERS = ["Module", "wasm", "Whittle", "wasm2js", "polywasm", "Bytes", "Over wasm2js", "Over polywasm", "Size"];

/** @param {string | undefined} nameFilter @param {number} runCount */
export async function compareTranslations(nameFilter, runCount) {
  /** @type {Awaited<ReturnType<typeof compareOnWorkload>>[]} */
  const results = [];
  for (const workload of selectItemsByName(WORKLOADS, nameFilter))
    results.push(await compareOnWorkload(workload, runCount));
  const means = [0, 1, 2].map((column) => computeGeometricMean(results.flatMap(({ ratios }) => ratios[column] || [])));
  const resultsWithMean = [...results, { cells: ["**All**", "", "", "", "", ""], ratios: means }];
  const rows = resultsWithMean.map(({ cells, ratios }) => [...cells, ...ratios.map(formatMeasurement)]);
  return `${formatTable(HEADERS, rows)}\n\n${describeRuns(runCount)}`;
}
