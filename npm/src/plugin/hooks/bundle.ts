// Edits the output of Rollup, Rolldown and Vite: optimizes the assets that other plugins emit, and restores pinned
// modules.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import type {
  NormalizedOutputOptions,
  OutputAsset,
  OutputBundle,
  OutputChunk,
  Plugin,
  PluginContext,
  PreRenderedAsset,
} from "rollup";
import type { Environment } from "vite";
import { type AssetFileNames, hasContentHash, mayReference, type Rename, updateReferences } from "../asset-names.js";
import { type BuildFile, createPinCheck, findDigests, type PinCheck } from "../digests.js";
import { restoreInlinedModules, stripInlinedModules } from "../inlined.js";
import { isFile, splitQuery } from "../paths.js";
import type { Session } from "../session.js";
import { replaceAll } from "../source.js";
import { readRollupSettings, type SourceMapMode, type SourceMapSettings } from "../source-map-settings.js";
import type { StagingArea } from "../staging-area.js";
import { createWarnCallback } from "./rollup.js";

type OutputFile = OutputAsset | OutputChunk;
type Module = OutputAsset & { source: Uint8Array };

const getContents = (file: OutputFile): string | Uint8Array => (file.type === "chunk" ? file.code : file.source);

function isModule(file: OutputFile): file is Module {
  return file.type === "asset" && file.fileName.endsWith(".wasm") && typeof file.source !== "string";
}

/** Reconstructs the argument that the bundler passed to an `assetFileNames` function for `asset`. */
function toPreRenderedAsset(asset: Module): PreRenderedAsset & { source: Uint8Array } {
  const { names, originalFileNames, source } = asset;
  const [originalFileName = null] = originalFileNames;
  return { type: "asset", name: names[0], names, originalFileName, originalFileNames, source };
}

/**
 * Applies `transformText` to every chunk and text asset of `bundle`, such as an HTML page, a style sheet or a manifest.
 */
function editText(bundle: OutputBundle, transformText: (text: string, fileName: string) => string): void {
  for (const file of Object.values(bundle)) {
    const text = getContents(file);
    const edited = typeof text === "string" ? transformText(text, file.fileName) : text;
    if (edited !== text) Object.assign(file, file.type === "chunk" ? { code: edited } : { source: edited });
  }
}

export function listBundleFiles(bundle: OutputBundle): BuildFile[] {
  return Object.values(bundle).map((file) => ({ name: file.fileName, contents: getContents(file) }));
}

export function readOutputSettings(
  context: PluginContext,
  { project }: Session,
  output: NormalizedOutputOptions,
): SourceMapSettings {
  const isServer = (context as { environment?: Environment }).environment?.config.consumer === "server";
  return (isServer && project.clientSourceMaps) || readRollupSettings(output);
}

/** Adds the source maps of the modules in `bundle` and `publicModules`, and then checks and logs the output. */
export async function finishBundle(
  context: PluginContext,
  session: Session,
  bundle: OutputBundle,
  settings: SourceMapSettings,
  publicModules: { name: string; contents: Uint8Array }[] = [],
): Promise<void> {
  if (!session.isEnabled) return;
  const assets = Object.values(bundle).filter(isModule);
  const modules = [...assets.map(({ fileName, source }) => ({ name: fileName, contents: source })), ...publicModules];
  const maps = modules.flatMap(({ name, contents }) => session.getMapFile(name, contents, settings) ?? []);
  for (const [fileName, source] of new Map(maps.map(({ name, text }) => [name, text]))) {
    // Another plugin may have copied the original's map, which no longer describes the module.
    if (bundle[fileName]) Object.assign(bundle[fileName], { source });
    else context.emitFile({ type: "asset", fileName, source });
  }
  await session.checkOutput([...listBundleFiles(bundle), ...publicModules], createWarnCallback(context));
  session.logResults();
}

/**
 * Returns a predicate for whether the files that reference `fileName` may be edited. With Subresource Integrity, a page
 * contains their digests. `bundle` is searched at most once, on the first call.
 */
function createRenameCheck(bundle: OutputBundle): (fileName: string) => boolean {
  let pinnedTexts: string[] | undefined;
  const findPinnedTexts = (): string[] => {
    const texts = Object.values(bundle).map(getContents);
    const referrers = texts.filter((text): text is string => typeof text === "string" && text.includes(".wasm"));
    return [...findDigests(referrers, listBundleFiles(bundle)).keys()];
  };
  return (fileName) => {
    pinnedTexts ??= findPinnedTexts();
    return !pinnedTexts.some((text) => mayReference(text, fileName));
  };
}

export class BundleEditor {
  readonly #session: Session;
  readonly #stagingArea: StagingArea;
  /** Maps an asset's original file name to its names after optimization, which may differ by output. */
  readonly #renames = new Map<string, Set<string>>();
  /** The source map modes of the outputs of the current build. */
  readonly #outputModes = new Set<SourceMapMode>();

  constructor(session: Session, stagingArea: StagingArea) {
    this.#session = session;
    this.#stagingArea = stagingArea;
  }

  /** The hooks that run before other plugins hash the chunks. */
  get earlyHooks(): Partial<Plugin> {
    const editor = this;
    const session = this.#session;
    return {
      buildStart: () => editor.#outputModes.clear(),

      renderStart(output) {
        editor.#outputModes.add(readOutputSettings(this, session, output).mode);
        session.statusTable.findPins(editor.#iterateSources(this));
      },

      async renderChunk(code, { fileName }, output) {
        const { mode } = readOutputSettings(this, session, output);
        const stripped = await stripInlinedModules(session, code, createWarnCallback(this), mode);
        return replaceAll(code, fileName, [...restoreInlinedModules(session.statusTable, code), ...stripped]) ?? null;
      },

      // Chunks are named before `generateBundle` renames an asset that they refer to.
      augmentChunkHash() {
        const pinned = session.statusTable.restoredHashes;
        return session.isEnabled ? session.fingerprint + [...pinned, ...editor.#outputModes].sort().join() : undefined;
      },

      generateBundle: {
        order: "pre",
        async handler(output, bundle) {
          // `getFileName` still returns the old name to other plugins, so that asset is kept until `finishEdits`.
          for (const { before, after } of await editor.#editBundle(this, bundle, output))
            editor.#renames.getOrInsert(before, new Set()).add(after);
        },
      },
    };
  }

  /** Runs after pages and manifests are generated, and after other plugins have emitted all their assets. */
  async finishEdits(context: PluginContext, bundle: OutputBundle, output: NormalizedOutputOptions): Promise<void> {
    for (const { before } of await this.#editBundle(context, bundle, output)) delete bundle[before];
    const canRename = createRenameCheck(bundle);
    for (const { before, after } of this.#findPendingRenames(bundle)) {
      if (!canRename(before)) continue;
      editText(bundle, (text, referrer) => updateReferences(text, referrer, { before, after }));
      delete bundle[before];
    }
  }

  /** Returns the renames for which `bundle` still has both names. */
  #findPendingRenames(bundle: OutputBundle): Rename[] {
    const renames = [...this.#renames].flatMap(([before, names]) => [...names].map((after) => ({ before, after })));
    return renames.filter(({ before, after }) => bundle[before] && bundle[after]);
  }

  *#iterateSources(context: PluginContext): Iterable<BuildFile> {
    for (const id of context.getModuleIds()) {
      // Vite's module for an HTML page contains only its scripts, so the file is read from disk.
      const contents = id.endsWith(".html") && isFile(id) ? readFileSync(id) : context.getModuleInfo(id)?.code;
      if (contents) yield { name: this.#session.getRelativePath(id), contents };
    }
    yield* this.#session.iteratePublicFiles();
  }

  async #editBundle(context: PluginContext, bundle: OutputBundle, output: NormalizedOutputOptions): Promise<Rename[]> {
    const session = this.#session;
    if (!session.isEnabled) return [];
    const modules = Object.values(bundle).filter(isModule);
    const pending = modules.map(({ source }) => source).filter((source) => !session.statusTable.isProcessed(source));
    session.statusTable.findPins(listBundleFiles(bundle), pending);
    if (pending.length > 0) session.statusTable.findPins(session.iteratePublicFiles(), pending);
    await this.#checkLinkedImports(context);

    // Handles digests that were found after the chunks were rendered.
    if (session.statusTable.hasPinnedChanges)
      editText(bundle, (text) => replaceAll(text, "", restoreInlinedModules(session.statusTable, text))?.code ?? text);
    const { mode } = readOutputSettings(context, session, output);
    const isPinned = createPinCheck(
      modules.map(({ source }) => source),
      () => listBundleFiles(bundle),
    );
    const edits = await Promise.all(
      modules.map(async (asset) => ({ asset, source: await this.#getFinalBytes(context, asset, mode, isPinned) })),
    );
    // The bundler deduplicates assets by content, so a second rename would return the first name.
    const renamed = new Set(this.#findPendingRenames(bundle).flatMap(({ before, after }) => [before, after]));
    const isEditable = createRenameCheck(bundle);
    const canRename = (fileName: string): boolean => !renamed.has(fileName) && isEditable(fileName);
    return edits
      .filter(({ asset, source }) => Buffer.compare(source, asset.source) !== 0)
      .flatMap(
        ({ asset, source }) =>
          this.#replaceAsset(context, bundle, output.assetFileNames, asset, source, canRename) ?? [],
      );
  }

  /** Checks the pinned modules with named exports, whose wrapper scripts were generated from the optimized bytes. */
  async #checkLinkedImports(context: PluginContext): Promise<void> {
    const session = this.#session;
    if (!session.statusTable.hasPinnedChanges) return;
    const changes = new Map(session.statusTable.pinnedChanges.map((change) => [change.name, change]));
    for (const id of context.getModuleIds()) {
      const original = this.#stagingArea.originals.get(splitQuery(id)[0]);
      const change = original && changes.get(session.getRelativePath(original));
      if (change && context.getModuleInfo(id)?.exports?.some((name) => name !== "default"))
        await session.checkImportsMatch(change);
    }
  }

  async #getFinalBytes(
    context: PluginContext,
    asset: Module,
    sourceMapMode: SourceMapMode,
    isPinned: PinCheck,
  ): Promise<Uint8Array> {
    const session = this.#session;
    const { source } = asset;
    if (!session.statusTable.isProcessed(source)) {
      const file = resolve(session.project.root, asset.originalFileNames[0] ?? asset.fileName);
      return session.processModule(file, source, createWarnCallback(context), { sourceMapMode });
    }
    const pinned = session.statusTable.findPinnedChange(source);
    return pinned?.original ?? session.getOutputVariant(source, createWarnCallback(context), sourceMapMode, isPinned);
  }

  /**
   * Sets the contents of `asset` to `source`. If its content hash changes, `bundle` then has both the old and the new
   * file name.
   */
  #replaceAsset(
    context: PluginContext,
    bundle: OutputBundle,
    naming: AssetFileNames,
    asset: Module,
    source: Uint8Array,
    canRename: (fileName: string) => boolean,
  ): Rename | undefined {
    const { fileName: before } = asset;
    const origin = toPreRenderedAsset(asset);
    asset.source = source;
    // If re-emitted without a hash, the file would collide with its old name and get a numeric suffix.
    if (!hasContentHash(before, naming, origin) || !canRename(before)) return undefined;

    const { name, originalFileName } = origin;
    const after = context.getFileName(
      context.emitFile({ type: "asset", name, originalFileName: originalFileName ?? undefined, source }),
    );
    if (after === before) return undefined;
    editText(bundle, (text, referrer) => updateReferences(text, referrer, { before, after }));
    return { before, after };
  }
}
