// Finds and validates symbol map files. Optimization invalidates them, because it renumbers functions.
import { decodePrefix } from "../encoding.js";
import { ExitError } from "./exit.js";
import { decodeFile, readExistingFile } from "./files.js";
import { findSiblings } from "./paths.js";

/** Returns the symbol maps of `module`. Emscripten appends .symbols to the name of its .js or .html output. */
export function findSymbolMaps(module: string): string[] {
  return findSiblings(module, (file) =>
    [".js", ".mjs", ".html", ".wasm", ""].map((kind) => `${file.replace(/\.wasm$/, "")}${kind}.symbols`),
  );
}

/** Returns undefined if `file` is missing or has another format. Other tools also use the extension .symbols. */
export function readSymbolMap(file: string): string | undefined {
  const bytes = readExistingFile(file);
  return bytes && /^\s*0:/.test(decodePrefix(bytes)) ? decodeFile(file, bytes, "usage") : undefined;
}

/** Returns the names in `symbolMap`, except generated labels such as func3. */
function parseNames(symbolMap: string): Set<string> {
  return new Set(symbolMap.matchAll(/^\d+:(?!func\d+$)(.+)/gm).map(([, name]) => name as string));
}

/** Throws if the existing `file` contains a function name that the new `symbolMap` lacks. */
export function checkSymbolMapReplaceable(file: string, inputName: string, symbolMap: string): void {
  if (!parseNames(readSymbolMap(file) ?? "").isSubsetOf(parseNames(symbolMap)))
    throw new ExitError(
      "usage",
      `cannot overwrite ${file}: it has function names that ${inputName} lacks; pass a different --symbol-map, or delete it`,
    );
}
