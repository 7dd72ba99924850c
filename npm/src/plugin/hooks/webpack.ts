// Hooks for webpack and Rspack. Every .wasm file passes through the loaders, and is hashed afterwards.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Asset, AssetInfo, Compilation, Compiler } from "webpack";
import { getErrorMessage } from "../../errors.js";
import { type BuildFile, createPinCheck, type PinCheck } from "../digests.js";
import { restoreInlinedModules } from "../inlined.js";
import { splitQuery } from "../paths.js";
import { reportPostBuildFiles } from "../post-build.js";
import type { Session, Warn } from "../session.js";
import { readWebpackSettings } from "../source-map-settings.js";

const isScript = ({ name }: Asset): boolean => /\.[cm]?js(\?|$)/.test(name);
const isModule = ({ name }: Asset): boolean => splitQuery(name)[0].endsWith(".wasm");

/** The stage of `processAssets` at which names are final, and that precedes compression (`OPTIMIZE_TRANSFER`). */
export const checkingStage = 2999;

const getAssetBytes = ({ source }: Asset): Buffer => Buffer.from(source.source());

export function listAssetFiles(compilation: Compilation): BuildFile[] {
  return compilation.getAssets().map(({ name, source }) => ({ name, contents: source.source() }));
}

/** Runs `executeStep`, and adds its warnings and its error to `compilation`. */
async function runStep(compilation: Compilation, executeStep: (warn: Warn) => Promise<void>): Promise<void> {
  const { WebpackError } = compilation.compiler.webpack;
  try {
    await executeStep((text) => compilation.warnings.push(new WebpackError(text)));
  } catch (error) {
    compilation.errors.push(new WebpackError(getErrorMessage(error)));
  }
}

async function getFinalBytes(session: Session, asset: Asset, warn: Warn, isPinned: PinCheck): Promise<Uint8Array> {
  const { name, info } = asset;
  const bytes = getAssetBytes(asset);
  if (session.statusTable.isProcessed(bytes)) {
    const change = session.statusTable.findPinnedChange(bytes);
    // `sourceFilename` is unset for a module that the bundler instantiates itself.
    if (change && !info.sourceFilename) await session.checkImportsMatch(change);
    return change?.original ?? session.getOutputVariant(bytes, warn, session.project.sourceMapMode ?? "none", isPinned);
  }
  const file = resolve(session.project.root, splitQuery(info.sourceFilename ?? name)[0]);
  if (info.minimized) return session.skipModule(file, bytes, "it is marked as minimized");
  return session.processModule(file, bytes, warn);
}

/** Rspack stores an asset module's `[hash]` in `fullhash`, which is not recomputed. This copies it to `contenthash`. */
function getContentHashInfo(compilation: Compilation, { info }: Asset): AssetInfo {
  const assetHashes = [info.fullhash ?? []].flat().filter((hash) => !compilation.fullHash?.startsWith(hash));
  return assetHashes.length > 0 ? { contenthash: [info.contenthash ?? [], assetHashes].flat() } : {};
}

function restoreModulesInScripts(session: Session, compilation: Compilation): void {
  for (const { name, source } of compilation.getAssets().filter(isScript)) {
    const replacements = restoreInlinedModules(session.statusTable, source.source().toString());
    if (replacements.length === 0) continue;
    const edited = new compilation.compiler.webpack.sources.ReplaceSource(source);
    for (const { start, end, text } of replacements) edited.replace(start, end - 1, text);
    compilation.updateAsset(name, edited);
  }
}

/** Optimizes the assets that other plugins copy, and restores pinned modules. Content hashes are finalized later. */
async function editAssets(session: Session, compilation: Compilation): Promise<void> {
  const { sources } = compilation.compiler.webpack;
  const modules = compilation.getAssets().filter(isModule);
  const pending = modules.map(getAssetBytes).filter((bytes) => !session.statusTable.isProcessed(bytes));
  session.statusTable.findPins(listAssetFiles(compilation), pending);
  if (session.statusTable.hasPinnedChanges) restoreModulesInScripts(session, compilation);

  const isPinned = createPinCheck(modules.map(getAssetBytes), () => listAssetFiles(compilation));
  const jobs = modules.map((asset) =>
    runStep(compilation, async (warn) => {
      const bytes = await getFinalBytes(session, asset, warn, isPinned);
      if (!getAssetBytes(asset).equals(bytes))
        compilation.updateAsset(
          asset.name,
          new sources.RawSource(Buffer.from(bytes)),
          getContentHashInfo(compilation, asset),
        );
    }),
  );
  await Promise.all(jobs);
}

/** webpack reports a CSS-only `devtool` as if it applied to scripts too, so this checks the script assets. */
function hasScriptSourceMaps(compilation: Compilation): boolean {
  const scripts = compilation.getAssets().filter(isScript);
  return scripts.some(({ info, source }) => info.related?.sourceMap || source.source().includes("sourceMappingURL="));
}

function addSourceMaps(session: Session, compilation: Compilation): void {
  if (session.project.sourceMapMode === "none") return;
  const { options, webpack } = compilation.compiler;
  const settings = readWebpackSettings(options);
  for (const asset of compilation.getAssets().filter(isModule)) {
    const map = session.getMapFile(asset.name, getAssetBytes(asset), settings);
    if (!map) continue;
    // Another plugin may have copied the original's map, which no longer describes the module.
    const method = compilation.getAsset(map.name) ? "updateAsset" : "emitAsset";
    compilation[method](map.name, new webpack.sources.RawSource(map.text), { development: true });
  }
}

export function applyToCompiler(session: Session, compiler: Compiler): void {
  session.project = {
    root: compiler.context,
    isDevelopment: compiler.options.mode === "development",
    logLine: (line) => compiler.getInfrastructureLogger("whittle").info(line),
  };
  if (!session.isEnabled) return;

  const loader = fileURLToPath(new URL("./loader.js", import.meta.url));
  compiler.options.module.rules.push({ test: /\.wasm$/, enforce: "pre", use: [{ loader, options: { session } }] });
  compiler.hooks.thisCompilation.tap("whittle", (compilation) => {
    // Other plugins may change `devtool` when they are applied.
    session.project.sourceMapMode = readWebpackSettings(compiler.options).mode;
    const { PROCESS_ASSETS_STAGE_OPTIMIZE_SIZE, PROCESS_ASSETS_STAGE_SUMMARIZE } = compiler.webpack.Compilation;
    // Runs before source maps and digests are computed, and again after pages and manifests are generated.
    for (const stage of [PROCESS_ASSETS_STAGE_OPTIMIZE_SIZE, PROCESS_ASSETS_STAGE_SUMMARIZE]) {
      compilation.hooks.processAssets.tapPromise({ name: "whittle", stage }, async () => {
        if (stage === PROCESS_ASSETS_STAGE_SUMMARIZE && !hasScriptSourceMaps(compilation))
          session.project.sourceMapMode = "none";
        if (compilation.errors.length === 0) await editAssets(session, compilation);
      });
    }
    compilation.hooks.processAssets.tapPromise({ name: "whittle", stage: checkingStage }, async () => {
      if (compilation.errors.length > 0) return;
      addSourceMaps(session, compilation);
      await runStep(compilation, (warn) => session.checkOutput(listAssetFiles(compilation), warn));
    });
  });
  compiler.hooks.done.tapPromise({ name: "whittle", stage: Number.MAX_SAFE_INTEGER }, async (stats) => {
    if (stats.hasErrors()) return;
    session.logResults();
    const { compilation, startTime = 0 } = stats;
    await runStep(compilation, (warn) => reportPostBuildFiles(session, compiler.outputPath, startTime, warn));
  });
}
