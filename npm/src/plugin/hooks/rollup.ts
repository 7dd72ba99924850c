// The hooks that Rollup, Rolldown and Vite share.
import { readFile } from "node:fs/promises";
import { basename, dirname, resolve } from "node:path";
import type { Plugin, PluginContext, RollupOptions } from "rollup";
import { normalizePath } from "unplugin-utils";
import { isFile, resolvePathFromScript, splitQuery } from "../paths.js";
import { reportPostBuildFiles } from "../post-build.js";
import type { Session, Warn } from "../session.js";
import { findUrlReferences, replaceAll } from "../source.js";
import { findStrictestSettings } from "../source-map-settings.js";
import type { StagingArea } from "../staging-area.js";

const wasmId = /\.wasm(\?|$)/;

export function createWarnCallback(context: Pick<PluginContext, "warn">): Warn {
  return (message) => context.warn(message);
}

/** Returns the hooks that resolve each .wasm import to its optimized copy. */
export function createImportHooks(session: Session, stagingArea: StagingArea): Partial<Plugin> {
  return {
    async buildStart() {
      if (!session.project.isWatching) return;
      // A rebuild may reuse the cached resolutions of these files.
      const files = [...stagingArea.originals.values()].filter(isFile);
      for (const file of files) this.addWatchFile(file);
      await Promise.all(files.map((file) => stagingArea.stageFile(file, createWarnCallback(this))));
    },

    // The path of a copy in Rollup's `cache` may belong to an earlier version of the module.
    shouldTransformCachedModule({ resolvedSources }) {
      const prefix = `${normalizePath(session.cacheDirectory)}/`;
      return Object.values(resolvedSources).some(({ id }) => id.startsWith(prefix)) || null;
    },

    resolveId: {
      order: "pre",
      async handler(source, importer, options) {
        // The imports of a staged copy are resolved relative to the original file.
        const original = importer && stagingArea.originals.get(splitQuery(importer)[0]);
        if (!session.isEnabled || !(original || wasmId.test(source))) return null;
        const resolved = await this.resolve(source, original || importer, { ...options, skipSelf: true });
        if (!resolved || resolved.external) return resolved;
        const [file, query] = splitQuery(resolved.id);
        if (!wasmId.test(file) || !isFile(file)) return resolved;
        const copy = await stagingArea.stageFile(file, createWarnCallback(this));
        if (!copy) return resolved;
        this.addWatchFile(file);
        return { ...resolved, id: copy + query };
      },
    },
  };
}

export function createPostBuildHooks(session: Session): Partial<Plugin> {
  const outputDirectories = new Set<string>();
  let startTime = 0;
  return {
    buildStart() {
      startTime = Date.now();
    },
    writeBundle({ dir, file = "" }) {
      outputDirectories.add(resolve(dir ?? dirname(file)));
    },
    closeBundle: {
      order: "post",
      sequential: true,
      async handler() {
        const directories = [...outputDirectories];
        outputDirectories.clear();
        for (const directory of directories)
          await reportPostBuildFiles(session, directory, startTime, createWarnCallback(this));
      },
    },
  };
}

export function createRollupHooks(session: Session, stagingArea: StagingArea): Partial<Plugin> {
  return {
    ...createImportHooks(session, stagingArea),

    options(options) {
      // With a configuration file, `options` also contains the output options.
      const outputs = [(options as RollupOptions).output ?? []].flat();
      session.project = {
        root: process.cwd(),
        isDevelopment: this.meta.watchMode || process.env.NODE_ENV === "development",
        isWatching: this.meta.watchMode,
        sourceMapMode: findStrictestSettings(outputs).mode,
        logLine: (line) => this.info(line),
      };
    },

    // These bundlers do not bundle the target of `new URL(…)`, so it is emitted here, in development too.
    transform: {
      filter: { code: ".wasm" },
      async handler(code, id) {
        const replacements = findUrlReferences(code).map(async ({ start, end, path }) => {
          const file = resolvePathFromScript(id, path);
          if (!isFile(file)) return undefined;
          this.addWatchFile(file);
          const source = await session.processModule(file, await readFile(file), createWarnCallback(this));
          const asset = this.emitFile({ type: "asset", name: basename(file), originalFileName: file, source });
          return { start, end, text: `new URL(import.meta.ROLLUP_FILE_URL_${asset})` };
        });
        return replaceAll(code, id, await Promise.all(replacements));
      },
    },
  };
}
