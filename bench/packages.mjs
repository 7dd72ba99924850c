// Compares the npm builds of Whittle's CLI and wasm-opt.
import { readFileSync } from "node:fs";
import { createNodeCommand, createWhittleCommand, measureOptimizer, measureSizes } from "./measure.mjs";
import { getWasmOptFlags, resolvePackageFile } from "./modules.mjs";
import { computeGeometricMean, formatInteger, formatTable } from "./tables.mjs";

const SIZE_KINDS = /** @type {const} */ (["raw", "gzip", "brotli"]);

/**
 * @param {import("./modules.mjs").BenchmarkModule} module
 * @param {string} level
 */
async function compareOnModule(module, level) {
  console.error(`${module.name} -${level}`);
  const input = readFileSync(module.path);
  const flags = await getWasmOptFlags(module.path);
  const whittleRun = measureOptimizer([...createWhittleCommand(), `-${level}`], module.path);
  const wasmOptRun = measureOptimizer(
    [...createNodeCommand(resolvePackageFile("binaryen/bin/wasm-opt")), `-${level}`, ...flags],
    module.path,
  );
  const [whittleSizes, wasmOptSizes] = [measureSizes(whittleRun.bytes), measureSizes(wasmOptRun.bytes)];
  const ratios = SIZE_KINDS.map((kind) => whittleSizes[kind] / wasmOptSizes[kind]);
  const speedup = wasmOptRun.seconds / whittleRun.seconds;
  const cells = [
    module.name,
    ...[measureSizes(input), whittleSizes, wasmOptSizes].map(({ raw }) => formatInteger(raw)),
    ...ratios.map((ratio) => ratio.toFixed(3)),
    `${whittleRun.seconds.toFixed(2)} / ${wasmOptRun.seconds.toFixed(1)}`,
    speedup.toFixed(1),
    `${formatInteger(whittleRun.megabytes)} / ${formatInteger(wasmOptRun.megabytes)}`,
  ];
  return { ratios, speedup, cells };
}

/**
 * @param {string} title
 * @param {import("./modules.mjs").BenchmarkModule[]} group
 * @param {string} level
 */
async function measureGroupRows(title, group, level) {
  /** @type {Awaited<ReturnType<typeof compareOnModule>>[]} */
  const results = [];
  for (const module of group) results.push(await compareOnModule(module, level));
  if (results.length === 0) return [];
  const means = SIZE_KINDS.map((_, kind) =>
    computeGeometricMean(results.map(({ ratios }) => ratios[kind] ?? NaN)).toFixed(3),
  );
  const speedup = computeGeometricMean(results.map((result) => result.speedup)).toFixed(1);
  return [...results.map(({ cells }) => cells), [`**${title}**`, "", "", "", ...means, "", speedup]];
}

const HEADERS = ["Module", "Input", "Whittle", "wasm-opt", "Raw", "gzip", "brotli", "Seconds", "Speedup", "MiB"];

/**
 * @param {import("./modules.mjs").BenchmarkModule[]} modules
 * @param {string[]} levels
 */
export async function comparePackages(modules, levels) {
  const [unoptimized, preoptimized] = [
    modules.filter(({ isPreoptimized }) => !isPreoptimized),
    modules.filter(({ isPreoptimized }) => isPreoptimized),
  ];
  const tables = [];
  for (const level of levels) {
    const rows = [
      ...(await measureGroupRows("As compiled", unoptimized, level)),
      ...(await measureGroupRows("Already optimized", preoptimized, level)),
    ];
    tables.push(`### -${level}\n\n${formatTable(HEADERS, rows)}`);
  }
  return tables.join("\n\n");
}
