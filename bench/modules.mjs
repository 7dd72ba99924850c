// The benchmark modules. package.json pins their versions, and they are installed on first use.
import { execSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { inspect } from "../npm/dist/index.js";

/**
 * `isPreoptimized` is true if wasm-opt has already optimized the published module.
 * @typedef {{ name: string, path: string, isPreoptimized: boolean }} BenchmarkModule
 */

/** @param {string} file */
export const resolvePackageFile = (file) => join(import.meta.dirname, "node_modules", file);

/** @type {BenchmarkModule[]} */
const MODULES = [
  { name: "dprint-json", path: resolvePackageFile("@dprint/json/plugin.wasm"), isPreoptimized: false },
  { name: "prism", path: resolvePackageFile("@ruby/prism/src/prism.wasm"), isPreoptimized: false },
  {
    name: "quickjs-debug",
    path: resolvePackageFile("@jitl/quickjs-wasmfile-debug-sync/dist/emscripten-module.wasm"),
    isPreoptimized: false,
  },
  { name: "sql.js", path: resolvePackageFile("sql.js/dist/sql-wasm.wasm"), isPreoptimized: true },
  { name: "oniguruma", path: resolvePackageFile("vscode-oniguruma/release/onig.wasm"), isPreoptimized: true },
  { name: "webp-simd", path: resolvePackageFile("@jsquash/webp/codec/enc/webp_enc_simd.wasm"), isPreoptimized: true },
  { name: "gofmt", path: resolvePackageFile("@wasm-fmt/gofmt/gofmt.wasm"), isPreoptimized: true },
  { name: "tree-sitter", path: resolvePackageFile("web-tree-sitter/web-tree-sitter.wasm"), isPreoptimized: true },
];

/** @type {BenchmarkModule[]} */
const LARGE_MODULES = [
  { name: "canvaskit", path: resolvePackageFile("canvaskit-wasm/bin/full/canvaskit.wasm"), isPreoptimized: true },
  { name: "ruff", path: resolvePackageFile("@astral-sh/ruff-wasm-nodejs/ruff_wasm_bg.wasm"), isPreoptimized: true },
  { name: "esbuild", path: resolvePackageFile("esbuild-wasm/esbuild.wasm"), isPreoptimized: false },
  {
    name: "onnxruntime",
    path: resolvePackageFile("onnxruntime-web/dist/ort-wasm-simd-threaded.wasm"),
    isPreoptimized: true,
  },
  { name: "pandoc", path: resolvePackageFile("pandoc-wasm/src/pandoc.wasm"), isPreoptimized: true },
];

export function installPackages() {
  const installedLockFile = statSync(resolvePackageFile(".package-lock.json"), { throwIfNoEntry: false });
  if (
    !installedLockFile ||
    installedLockFile.mtimeMs < statSync(join(import.meta.dirname, "package-lock.json")).mtimeMs
  )
    execSync("npm ci --ignore-scripts", { cwd: import.meta.dirname, stdio: ["ignore", 2, 2] });
}

/** @param {string} [nameFilter] Comma-separated module names. Defaults to the small modules. */
export const selectModules = (nameFilter) =>
  nameFilter ? selectItemsByName([...MODULES, ...LARGE_MODULES], nameFilter) : MODULES;

/** @param {string} [nameFilter] Comma-separated module names. Defaults to the large modules. */
export const selectLargeModules = (nameFilter) => (nameFilter ? selectModules(nameFilter) : LARGE_MODULES);

/** @type {Record<string, string>} Maps Whittle's feature names to wasm-opt's, where they differ. */
const WASM_OPT_FEATURE_NAMES = { "nontrapping-fptoint": "nontrapping-float-to-int", "multi-value": "multivalue" };

/**
 * Returns the `--enable-*` flags that wasm-opt requires for the module at `path`.
 * @param {string} path
 */
export async function getWasmOptFlags(path) {
  const { features } = await inspect(readFileSync(path));
  return features.map((/** @type {string} */ name) => `--enable-${WASM_OPT_FEATURE_NAMES[name] ?? name}`);
}

/**
 * @template {{ name: string }} Item
 * @param {Item[]} items
 * @param {string} [nameFilter] Comma-separated names. Defaults to all `items`.
 * @returns {Item[]}
 */
export function selectItemsByName(items, nameFilter) {
  return (nameFilter?.split(",") ?? items.map(({ name }) => name)).map((requestedName) => {
    const item = items.find(({ name }) => name === requestedName.trim());
    if (!item)
      throw new Error(`unknown name "${requestedName}"; expected one of ${items.map(({ name }) => name).join(", ")}`);
    return item;
  });
}
