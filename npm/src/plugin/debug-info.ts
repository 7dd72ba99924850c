// Finds a module's source map, and creates the map file of the optimized module.
import { readFileSync } from "node:fs";
import { basename, dirname, posix, resolve } from "node:path";
import { getErrorMessage } from "../errors.js";
import type { Report } from "../report.js";
import { readUrlSection } from "../sections.js";
import { readSourceMap } from "../source-map/read.js";
import { splitQuery } from "./paths.js";
import type { SourceMapSettings } from "./source-map-settings.js";

/** The source map of an optimized module. */
export interface OutputMap {
  /** The module's `sourceMappingURL`. Undefined for a hidden source map. */
  url?: string;
  text: string;
}

export interface MapFile {
  name: string;
  text: string;
}

/** Returns the map file for `assetName`. Both names are relative to the same base directory. */
export function createMapFile(
  assetName: string,
  { url, text }: OutputMap,
  { includesSources, directory = "." }: SourceMapSettings,
): MapFile {
  const [path] = splitQuery(assetName);
  // A hidden map has no `url`, so tools locate it by the module's file name.
  const name = url ? posix.join(posix.dirname(path), url) : posix.join(directory, `${path}.map`);
  return { name, text: includesSources ? text : JSON.stringify({ ...JSON.parse(text), sourcesContent: undefined }) };
}

/**
 * Returns the text of the source map that `module` links to, if it is valid. Of an absolute URL, only the base name is
 * used.
 */
export function findSourceMap(file: string, module: Uint8Array, warn: (message: string) => void): string | undefined {
  const [url] = splitQuery(readUrlSection(module, "sourceMappingURL") ?? "");
  if (!url || !file.endsWith(".wasm")) return undefined;
  try {
    const path = decodeURIComponent(/^(\w+:|\/)/.test(url) ? posix.basename(url) : url);
    const text = readFileSync(resolve(dirname(file), path), "utf8");
    readSourceMap(text);
    return text;
  } catch (error) {
    warn(`its source map, ${url}, is omitted: ${getErrorMessage(error)}`);
    return undefined;
  }
}

/** Derives the map's file name from `key`. The module embeds that name, so it cannot use the content hash. */
export function getMapFileName(file: string, key: string): string {
  const stem = basename(file, ".wasm").replace(/[^\w.-]/g, "_");
  return `${stem}-${key.slice(0, 8)}.wasm.map`;
}

/** Returns the kinds of debug information among `droppedSections`, for the log. */
export function findStrippedDebugInfo({ droppedSections }: Report, keptMap: boolean): string[] {
  const kinds = { name: "names", ".debug_info": "DWARF", sourceMappingURL: keptMap ? undefined : "source map" };
  return Object.entries(kinds).flatMap(([section, kind]) =>
    kind && droppedSections.some(({ name }) => name === section) ? [kind] : [],
  );
}
