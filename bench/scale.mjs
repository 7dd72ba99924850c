// npm run bench:scale [-- --level Oz] [--only SHAPE,...] [--native PATH] [--runs 21 | --quick] [--write]
// Measures time and memory at input sizes N and 10 N.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { parse } from "@bytecodealliance/jco";
import { createWhittleCommand, measureOptimizer, temporaryDirectory } from "./measure.mjs";
import { selectItemsByName } from "./modules.mjs";
import { SHAPES } from "./shapes.mjs";
import { describeRuns, formatInteger, formatTable, publishResults } from "./tables.mjs";

const { values: options } = parseArgs({
  options: {
    level: { type: "string", default: "Oz" },
    only: { type: "string" },
    native: { type: "string" },
    runs: { type: "string", default: "21" },
    quick: { type: "boolean" },
    write: { type: "boolean" },
  },
});
const runCount = options.quick ? 1 : Number(options.runs);

/**
 * Returns the minimum cost of each of `modules`. Runs are interleaved, because drift in machine speed exceeds the cost
 * of a small module.
 * @param {string[]} modules The WAT fields of each module.
 */
async function measureMinimumCosts(modules) {
  const command = [...createWhittleCommand(options.native), `-${options.level}`];
  const costs = [];
  for (const fields of modules) {
    const input = join(temporaryDirectory, `input-${costs.length}.wasm`);
    writeFileSync(input, await parse(`(module ${fields})`));
    costs.push({ input, seconds: Infinity, megabytes: Infinity });
  }
  for (let run = 0; run < runCount; run++) {
    for (const minimum of costs) {
      const { seconds, megabytes } = measureOptimizer(command, minimum.input);
      minimum.seconds = Math.min(minimum.seconds, seconds);
      minimum.megabytes = Math.min(minimum.megabytes, megabytes);
    }
  }
  return costs;
}

const shapes = Object.entries(SHAPES).map(([name, shape]) => ({ name, ...shape }));
const rows = [];
for (const { name, size, generateFields } of selectItemsByName(shapes, options.only)) {
  const [baseline, small, large] = await measureMinimumCosts(["", generateFields(size), generateFields(10 * size)]);
  const row = [name, formatInteger(size)];
  for (const [metric, digits] of /** @type {const} */ ([
    ["seconds", 3],
    ["megabytes", 1],
  ])) {
    const [smallCost, largeCost] = [small[metric] - baseline[metric], large[metric] - baseline[metric]];
    row.push(
      smallCost.toFixed(digits),
      largeCost.toFixed(digits),
      smallCost > 0 ? (largeCost / smallCost).toFixed(1) : "",
    );
  }
  console.error(row.join("  "));
  rows.push(row);
}
const headers = ["Shape", "N", "Seconds at N", "At 10 N", "Ratio", "MiB at N", "At 10 N", "Ratio"];
const caption = `The ${options.native ? "native" : "package's"} command at -${options.level}. ${describeRuns(runCount)}`;
publishResults(`${caption}\n\n${formatTable(headers, rows)}`, "scale", options.write && "benchmarks.md");
