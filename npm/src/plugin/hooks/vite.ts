import { readFile } from "node:fs/promises";
import { relative } from "node:path";
import type { NormalizedOutputOptions, OutputBundle, PluginContext } from "rollup";
import { normalizePath } from "unplugin-utils";
import type { Plugin, ResolvedConfig } from "vite";
import { isFile, resolvePathFromScript, splitQuery } from "../paths.js";
import type { Project, Session } from "../session.js";
import { isDotNetAssembly } from "../skip-reasons.js";
import { findUrlReferences, replaceAll } from "../source.js";
import { findStrictestSettings, type SourceMapMode, type SourceMapSettings } from "../source-map-settings.js";
import type { StagingArea } from "../staging-area.js";
import { finishBundle, listBundleFiles, readOutputSettings } from "./bundle.js";
import { createImportHooks, createWarnCallback } from "./rollup.js";

const serverUrlSkipReason = "Vite does not bundle the file of a URL in code for a server";

/**
 * Optimizes the modules in `directory`, and returns their final contents. Vite copies the directory before it writes
 * the bundle, so an asset overwrites the file of the same name.
 */
async function emitPublicModules(
  context: PluginContext,
  session: Session,
  bundle: OutputBundle,
  directory: string,
  sourceMapMode: SourceMapMode,
): Promise<{ name: string; contents: Uint8Array }[]> {
  const files = session.publicFiles.filter((file) => file.endsWith(".wasm"));
  const modules = await Promise.all(files.map(async (file) => ({ file, original: await readFile(file) })));
  const pending = modules.map(({ original }) => original).filter((original) => !isDotNetAssembly(original));
  if (pending.length > 0)
    session.statusTable.findPins([...listBundleFiles(bundle), ...session.iteratePublicFiles()], pending);
  const jobs = modules.map(async ({ file, original }) => {
    const source = await session.processModule(file, original, createWarnCallback(context), { sourceMapMode });
    const fileName = normalizePath(relative(directory, file));
    if (source !== original) context.emitFile({ type: "asset", fileName, source });
    return { name: fileName, contents: source };
  });
  return Promise.all(jobs);
}

function readClientSettings({ command, environments }: ResolvedConfig): SourceMapSettings {
  const clients = Object.values(environments).filter(({ consumer }) => consumer === "client" && command === "build");
  const outputs = clients.flatMap(({ build: { sourcemap, rolldownOptions } }) =>
    [rolldownOptions.output ?? {}].flat().map((output) => ({ sourcemap, ...output })),
  );
  return findStrictestSettings(outputs);
}

/**
 * Replaces staged paths with the original paths in the JSON assets of `bundle`. Servers look up manifest entries by
 * source path.
 */
function restoreSourceNames(bundle: OutputBundle, session: Session, stagingArea: StagingArea): void {
  for (const file of Object.values(bundle)) {
    if (file.type !== "asset" || !file.fileName.endsWith(".json") || typeof file.source !== "string") continue;
    let text = file.source;
    for (const [copy, original] of stagingArea.originals)
      text = text.replaceAll(session.getRelativePath(copy), () => session.getRelativePath(original));
    if (text !== file.source) file.source = text;
  }
}

export function createViteHooks(session: Session, stagingArea: StagingArea): Partial<Plugin> {
  return {
    ...(createImportHooks(session, stagingArea) as Partial<Plugin>),

    // Runs before Vite's transform of `new URL(…)`, which then resolves to the copy.
    transform: {
      filter: { code: ".wasm" },
      async handler(code, id) {
        if (!session.isEnabled) return undefined;
        const replacements = findUrlReferences(code).map(async ({ start, end, path, query }) => {
          const resolvedPath = resolvePathFromScript(id, path);
          // The URL is resolved at run time on the server, where the cache directory does not exist.
          if (this.environment.config.consumer === "server") {
            if (isFile(resolvedPath))
              session.skipModule(resolvedPath, await readFile(resolvedPath), serverUrlSkipReason, "external");
            return undefined;
          }
          // An alias or a package name resolves directly to the copy.
          const [file] = isFile(resolvedPath)
            ? [resolvedPath]
            : splitQuery((await this.resolve(path, id, { skipSelf: false }))?.id ?? "");
          if (!isFile(file)) return undefined;
          const copy = stagingArea.originals.has(file)
            ? file
            : await stagingArea.stageFile(file, createWarnCallback(this));
          if (!copy) return undefined;
          this.addWatchFile(stagingArea.originals.get(copy) ?? file);
          const url = `./${normalizePath(relative(resolvePathFromScript(id, "."), copy))}${query}`;
          return { start, end, text: `new URL(${JSON.stringify(url)}, import.meta.url)` };
        });
        return replaceAll(code, id, await Promise.all(replacements));
      },
    },
  };
}

export function createViteProject(config: ResolvedConfig): Project {
  const isServing = config.command === "serve";
  const clientSourceMaps = readClientSettings(config);
  return {
    root: config.root,
    isDevelopment: isServing || config.mode === "development",
    isServing,
    isWatching: isServing || !!config.build.watch,
    sourceMapMode: clientSourceMaps.mode,
    clientSourceMaps,
    publicDirectory: config.publicDir,
    logLine: (line) => config.logger.info(`whittle: ${line}`),
  };
}

/** Returns the hooks that apply to the main build, but not to worker builds. */
export function createViteOutputHooks(session: Session, stagingArea: StagingArea): Partial<Plugin> {
  return {
    // The development server starts no new build when a file changes.
    async watchChange(file) {
      if (session.project.isServing && stagingArea.hasCopy(file) && isFile(file))
        await stagingArea.stageFile(file, createWarnCallback(this));
    },

    generateBundle: {
      order: "post",
      async handler(...args) {
        if (!session.isEnabled) return;
        const context = this as unknown as PluginContext;
        const [output, bundle] = args as unknown as [NormalizedOutputOptions, OutputBundle];
        restoreSourceNames(bundle, session, stagingArea);
        const settings = readOutputSettings(context, session, output);
        const { build, publicDir } = this.environment.config;
        const publicModules =
          build.copyPublicDir && build.write
            ? await emitPublicModules(context, session, bundle, publicDir, settings.mode)
            : [];
        await finishBundle(context, session, bundle, settings, publicModules);
      },
    },
  };
}
