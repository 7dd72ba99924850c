// Runs an optimizer as a child process, and measures its time, memory and output size.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";

/** @typedef {{ seconds: number, cpuSeconds: number, megabytes: number }} Cost */
/** @typedef {Cost & { bytes: Uint8Array<ArrayBuffer> }} Run */
/** @typedef {{ raw: number, gzip: number, brotli: number }} Sizes */

export const temporaryDirectory = mkdtempSync(join(tmpdir(), "whittle-bench-"));
process.on("exit", () => rmSync(temporaryDirectory, { recursive: true }));

/**
 * Returns a command that runs `script` and prints its peak memory and CPU time on exit. It is wrapped in a shell,
 * because on Linux a child's peak RSS starts at its parent's RSS.
 * @param {string} script
 */
export const createNodeCommand = (script) => [
  ...["sh", "-c", '"$@"; exit', "sh"],
  process.execPath,
  "--require",
  join(import.meta.dirname, "resource-usage.cjs"),
  script,
];

/** @param {string} [nativePath] Path of a native CLI to run under GNU time. Defaults to the package's CLI. */
export const createWhittleCommand = (nativePath) =>
  nativePath
    ? ["time", "--format=%M %U %S", nativePath]
    : createNodeCommand(join(import.meta.dirname, "../npm/dist/cli.js"));

/**
 * @param {string[]} command
 * @returns {Cost}
 */
export function measureCommand([program = "", ...args]) {
  const start = performance.now();
  const { error, status, stderr } = spawnSync(program, args, { encoding: "utf8" });
  const seconds = (performance.now() - start) / 1000;
  if (error || status !== 0) throw new Error(`${args.join(" ")} failed: ${error?.message ?? stderr}`);
  const [kilobytes = NaN, user = NaN, system = NaN] = stderr.trim().split("\n").at(-1)?.split(" ").map(Number) ?? [];
  return { seconds, cpuSeconds: user + system, megabytes: kilobytes / 1024 };
}

/**
 * Returns the minimum of each metric in `costs`, because system noise can only increase a measurement.
 * @param {Cost[]} costs
 * @returns {Cost}
 */
export function getMinimumCost(costs) {
  /** @param {keyof Cost} metric */
  const getMinimumMetric = (metric) => Math.min(...costs.map((cost) => cost[metric]));
  return {
    seconds: getMinimumMetric("seconds"),
    cpuSeconds: getMinimumMetric("cpuSeconds"),
    megabytes: getMinimumMetric("megabytes"),
  };
}

/**
 * @param {string[]} command The optimizer's command line, without the input and output paths.
 * @param {string} input
 * @returns {Run}
 */
export function measureOptimizer(command, input) {
  const output = join(temporaryDirectory, "output.wasm");
  const cost = measureCommand([...command, input, "-o", output]);
  const bytes = new Uint8Array(readFileSync(output));
  if (!WebAssembly.validate(bytes)) throw new Error(`${command.join(" ")} ${input} produced an invalid module`);
  return { ...cost, bytes };
}

/** @param {Uint8Array} bytes */
function stripCustomSections(bytes) {
  const preservedSections = [bytes.subarray(0, 8)];
  for (let start = 8, end = start; start < bytes.length; start = end) {
    let size = 0;
    end = start + 1;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = bytes[end++] ?? 0;
      size += (byte & 0x7f) * scale;
    }
    end += size;
    if (bytes[start] !== 0) preservedSections.push(bytes.subarray(start, end));
  }
  return Buffer.concat(preservedSections);
}

/**
 * Returns the sizes of `module` without custom sections, because optimizers preserve different custom sections.
 * @param {Uint8Array} module
 * @returns {Sizes}
 */
export function measureSizes(module) {
  const bytes = stripCustomSections(module);
  return {
    raw: bytes.length,
    gzip: gzipSync(bytes, { level: 9 }).length,
    brotli: brotliCompressSync(bytes, { params: { [constants.BROTLI_PARAM_QUALITY]: 9 } }).length,
  };
}
