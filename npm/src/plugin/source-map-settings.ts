// Reads a bundler's source map settings. A module must disclose no more debug information than the scripts do.
import { posix } from "node:path";
import type { BuildOptions } from "esbuild";
import type { NormalizedOutputOptions } from "rollup";
import type { WebpackOptionsNormalized } from "webpack";

/** In ascending order of disclosure. Only a linked module has a name section and a `sourceMappingURL`. */
const modes = ["none", "hidden", "linked"] as const;
export type SourceMapMode = (typeof modes)[number];

export interface SourceMapSettings {
  mode: SourceMapMode;
  /** Whether a map has `sourcesContent`. */
  includesSources: boolean;
  /** The directory of the maps, relative to the output directory, if they are not beside the scripts. */
  directory?: string;
}

type RollupOutput = Partial<
  Pick<NormalizedOutputOptions, "sourcemap" | "sourcemapBaseUrl" | "sourcemapExcludeSources">
> & { sourcemapFileNames?: unknown; entryFileNames?: unknown };

const disabledSettings: SourceMapSettings = { mode: "none", includesSources: false };

/** Returns the part of a file name template's directory that precedes its first placeholder. */
function getStaticDirectory(template: unknown): string {
  return typeof template === "string" ? posix.dirname(posix.normalize(template.replace(/\[.*/s, "_"))) : ".";
}

/** Switches `settings` to "hidden" if `mapTemplate` has a separate directory, which is usually not deployed. */
function applyFileNames(settings: SourceMapSettings, mapTemplate: unknown, scriptTemplate: unknown): SourceMapSettings {
  // A function template requires a chunk, so the directory of a module's map cannot be determined.
  if (typeof mapTemplate === "function") return disabledSettings;
  const directory = getStaticDirectory(mapTemplate);
  const isBesideScripts = directory === "." || directory === getStaticDirectory(scriptTemplate);
  return isBesideScripts ? settings : { ...settings, mode: "hidden", directory };
}

/** Reads the source map settings of a Rollup, Rolldown or Vite `output`. */
export function readRollupSettings(output: RollupOutput): SourceMapSettings {
  if (!output.sourcemap) return disabledSettings;
  const mode = output.sourcemap === "hidden" || output.sourcemapBaseUrl ? "hidden" : "linked";
  const includesSources = !output.sourcemapExcludeSources;
  return applyFileNames({ mode, includesSources }, output.sourcemapFileNames, output.entryFileNames);
}

/** Returns settings that disclose no more than any of `outputs`. Source maps are off if the outputs are unknown. */
export function findStrictestSettings(outputs: RollupOutput[]): SourceMapSettings {
  const outputSettings = outputs.map(readRollupSettings);
  const [strictest = disabledSettings] = outputSettings.toSorted(
    (left, right) => modes.indexOf(left.mode) - modes.indexOf(right.mode),
  );
  return { ...strictest, includesSources: outputSettings.every(({ includesSources }) => includesSources) };
}

/** Reads the source map settings of a webpack or Rspack configuration. */
export function readWebpackSettings({ devtool, output }: WebpackOptionsNormalized): SourceMapSettings {
  const style = Array.isArray(devtool) ? devtool.findLast(({ type }) => type !== "css")?.use : devtool;
  if (typeof style !== "string" || !style.includes("source-map")) return disabledSettings;
  const mode = style.includes("hidden") ? "hidden" : "linked";
  const includesSources = !style.includes("nosources");
  return applyFileNames({ mode, includesSources }, output.sourceMapFilename, output.filename);
}

export function readEsbuildSettings({ sourcemap, sourcesContent = true }: BuildOptions): SourceMapSettings {
  if (!sourcemap) return disabledSettings;
  return { mode: sourcemap === "external" ? "hidden" : "linked", includesSources: sourcesContent };
}
