// Compares Whittle with binaryen.js on the latency from `import` to the optimized result, for a small module.
import { execFileSync } from "node:child_process";
import { statSync } from "node:fs";
import { join } from "node:path";
import { EMCC_FLAGS } from "../tests/support/emcc.mjs";
import { temporaryDirectory } from "./measure.mjs";
import { describeRuns, formatInteger, formatTable } from "./tables.mjs";

const WHITTLE_SCRIPT = `
  const { optimize } = await import("../npm/dist/index.js");
  await optimize(input, { level: "Os" });`;
const BINARYEN_SCRIPT = `
  const { default: binaryen } = await import("binaryen");
  const module = binaryen.readBinary(input);
  module.setFeatures(binaryen.Features.All);
  binaryen.setOptimizeLevel(2);
  binaryen.setShrinkLevel(1);
  module.optimize();
  module.emitBinary();`;

/**
 * @param {string} code
 * @param {string} file
 */
function measureMilliseconds(code, file) {
  const script = `
    const input = process.getBuiltinModule("node:fs").readFileSync(process.argv[1]);
    const start = performance.now();
    ${code}
    console.log(performance.now() - start);`;
  const args = ["--input-type=module", "--eval", script, file];
  return Number(execFileSync(process.execPath, args, { cwd: import.meta.dirname, encoding: "utf8" }));
}

/** @param {number[]} values */
const computeMedian = (values) => values.toSorted((left, right) => left - right)[values.length >> 1] ?? NaN;

/** @param {number} runCount */
export function compareStartUp(runCount) {
  const file = join(temporaryDirectory, "small.wasm");
  execFileSync("emcc", [join(import.meta.dirname, "small.c"), ...EMCC_FLAGS, "-o", file]);
  const runs = Array.from({ length: runCount }, () => [
    measureMilliseconds(WHITTLE_SCRIPT, file),
    measureMilliseconds(BINARYEN_SCRIPT, file),
  ]);
  const [whittleMs = NaN, binaryenMs = NaN] = [0, 1].map((toolIndex) =>
    computeMedian(runs.map((run) => run[toolIndex] ?? NaN)),
  );
  const row = [
    formatInteger(statSync(file).size),
    formatInteger(whittleMs),
    formatInteger(binaryenMs),
    (binaryenMs / whittleMs).toFixed(1),
  ];
  return `${formatTable(["Input", "Whittle, ms", "binaryen.js, ms", "Speedup"], [row])}\n\n${describeRuns(runCount, "median")}`;
}
