// Times the package's CLI on large modules. There is no baseline, because npm's wasm-opt takes minutes per module.
import { statSync } from "node:fs";
import { createWhittleCommand, getMinimumCost, measureOptimizer } from "./measure.mjs";
import { describeRuns, formatInteger, formatTable } from "./tables.mjs";

const HEADERS = ["Module", "Input", "Output", "Seconds", "MB a second", "MiB"];

/**
 * @param {import("./modules.mjs").BenchmarkModule} module
 * @param {string} level
 * @param {number} runCount
 */
function measureRow({ name, path }, level, runCount) {
  console.error(`${name} -${level}`);
  const results = Array.from({ length: runCount }, () =>
    measureOptimizer([...createWhittleCommand(), `-${level}`], path),
  );
  const { seconds, megabytes } = getMinimumCost(results);
  const { size } = statSync(path);
  const sizes = [size, results[0]?.bytes.length ?? NaN].map(formatInteger);
  return [
    `${name}, -${level}`,
    ...sizes,
    seconds.toFixed(1),
    (size / 1e6 / seconds).toFixed(1),
    formatInteger(megabytes),
  ];
}

/**
 * @param {import("./modules.mjs").BenchmarkModule[]} modules
 * @param {string[]} levels
 * @param {number} runCount
 */
export function timeLargeModules(modules, levels, runCount) {
  const rows = modules.flatMap((module) => levels.map((level) => measureRow(module, level, runCount)));
  return `${formatTable(HEADERS, rows)}\n\n${describeRuns(runCount)}`;
}
