import { readFile } from "node:fs/promises";
import { dirname } from "node:path";
import type { BuildOptions, PartialMessage, PluginBuild } from "esbuild";
import { normalizePath } from "unplugin-utils";
import { isFile, resolvePathFromScript } from "../paths.js";
import type { Session } from "../session.js";
import { findUrlReferences, replaceAll, type TransformResult } from "../source.js";
import { readEsbuildSettings } from "../source-map-settings.js";
import type { StagingArea } from "../staging-area.js";

const urlSuffix = "?url";

/**
 * esbuild does not bundle the target of `new URL(…, import.meta.url)`, so it is converted to an import, in development
 * too. The imports are appended, so that existing code keeps its line numbers.
 */
export function importUrlReferences(options: BuildOptions, code: string, id: string): TransformResult | undefined {
  if (!options.bundle || options.format !== "esm" || !(options.outdir || options.outfile)) return undefined;
  const references = findUrlReferences(code).filter(({ path }) => isFile(resolvePathFromScript(id, path)));
  const replacements = references.map(({ start, end }) => ({
    start,
    end,
    text: `new URL(__whittleUrl${start}, import.meta.url)`,
  }));
  const imports = references.map(
    ({ start, path }) =>
      `\nimport __whittleUrl${start} from ${JSON.stringify(resolvePathFromScript(id, path) + urlSuffix)};`,
  );
  return replaceAll(code, id, replacements, imports.join(""));
}

/**
 * A plugin that resolves a .wasm file into its namespace reads the file directly, so it receives the optimized copy's
 * path.
 */
function redirectOtherPlugins(stagingArea: StagingArea, build: PluginBuild): void {
  const recursionMarker = {};
  build.onResolve({ filter: /\.wasm$/, namespace: "file" }, async ({ path, pluginData, ...options }) => {
    if (pluginData === recursionMarker) return undefined;
    const resolved = await build.resolve(path, { ...options, pluginData: recursionMarker });
    if (resolved.external || resolved.namespace === "file" || !isFile(resolved.path)) return undefined;
    const copy = await stagingArea.stageFile(resolved.path, (text) => resolved.warnings.push({ text } as never));
    return { ...resolved, path: copy ?? resolved.path, watchFiles: [resolved.path] };
  });
  // The imports of a staged copy are resolved relative to the original file.
  build.onResolve({ filter: /^/ }, ({ path, importer, pluginData, ...options }) => {
    const original = stagingArea.originals.get(normalizePath(importer));
    if (!original || stagingArea.originals.has(normalizePath(path))) return undefined;
    return build.resolve(path, { ...options, importer: original, resolveDir: dirname(original) });
  });
}

export function setUpEsbuild(session: Session, stagingArea: StagingArea, build: PluginBuild): void {
  const { absWorkingDir = process.cwd(), define, logLevel, loader } = build.initialOptions;
  session.project = {
    root: absWorkingDir,
    isDevelopment: /^\W?development\W?$/.test(define?.["process.env.NODE_ENV"] ?? process.env.NODE_ENV ?? ""),
    logLine: (line) => logLevel === "silent" || logLevel === "error" || console.error(`whittle: ${line}`),
  };
  // Later plugins may change the options in their setup.
  build.onStart(() => {
    session.project.sourceMapMode = readEsbuildSettings(build.initialOptions).mode;
  });
  if (session.isEnabled) redirectOtherPlugins(stagingArea, build);

  build.onLoad({ filter: /\.wasm$/, namespace: "file" }, async ({ path, suffix, with: attributes }) => {
    const selectedLoader = suffix === urlSuffix ? "file" : attributes.type === "bytes" ? "binary" : loader?.[".wasm"];
    if (!selectedLoader) return undefined;
    const warnings: PartialMessage[] = [];
    const contents = await session.processModule(path, await readFile(path), (text) => warnings.push({ text }));
    return { contents, loader: selectedLoader, warnings };
  });
}
