// Compares Whittle's native CLI with conda-forge's native wasm-opt, both using all cores.
import { join } from "node:path";
import { root } from "../scripts/lib/process.ts";
import { installCondaEnvironment } from "../scripts/lib/toolchain.ts";
import { measureOptimizer } from "./measure.mjs";
import { getWasmOptFlags } from "./modules.mjs";
import { computeGeometricMean, formatTable } from "./tables.mjs";

/** @param {import("./modules.mjs").BenchmarkModule[]} modules */
export async function compareNativeCommands(modules) {
  const binaryenDirectory = installCondaEnvironment("binaryen", ["binaryen=121"]);
  if (!binaryenDirectory) throw new Error("installing native wasm-opt requires micromamba, mamba or conda");
  /** @type {string[][]} */
  const rows = [];
  const speedups = [];
  for (const { name, path } of modules) {
    console.error(`${name}, natively`);
    const whittleSeconds = measureOptimizer([join(root, "build/native/whittle"), "-Oz"], path).seconds;
    const wasmOptSeconds = measureOptimizer(
      [join(binaryenDirectory, "bin/wasm-opt"), "-Oz", ...(await getWasmOptFlags(path))],
      path,
    ).seconds;
    speedups.push(wasmOptSeconds / whittleSeconds);
    rows.push([
      name,
      whittleSeconds.toFixed(3),
      wasmOptSeconds.toFixed(2),
      (wasmOptSeconds / whittleSeconds).toFixed(1),
    ]);
  }
  const mean = ["**All**", "", "", computeGeometricMean(speedups).toFixed(1)];
  return formatTable(["Module", "Whittle, seconds", "wasm-opt, seconds", "Speedup"], [...rows, mean]);
}
