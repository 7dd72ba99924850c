// Finds the modules that a build's output contains, as files or as base64.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { computeHash } from "./cache.js";
import type { BuildFile, Contents } from "./digests.js";
import { splitQuery } from "./paths.js";

const magic = "\0asm";
const base64Magic = "AGFzbQ";
const base64Module = /AGFzbQ[\w+/-]+/g;

export const readContents = (file: BuildFile): Contents => ("path" in file ? readFileSync(file.path) : file.contents);

/** Returns the hash of each module in `files`. */
export function findEmittedHashes(files: Iterable<BuildFile>): Set<string> {
  const hashes = new Set<string>();
  for (const file of files) {
    // Skip source maps, which contain code that the bundler has removed.
    if (splitQuery(file.name)[0].endsWith(".map")) continue;
    const contents = readContents(file);
    const data =
      typeof contents === "string" ? contents : Buffer.from(contents.buffer, contents.byteOffset, contents.length);
    if (data.slice(0, magic.length).toString() === magic || file.name.endsWith(".wasm")) hashes.add(computeHash(data));
    else if (data.includes(base64Magic))
      for (const [base64] of data.toString().matchAll(base64Module))
        hashes.add(computeHash(Buffer.from(base64, "base64")));
  }
  return hashes;
}

/** Each module's base name and hash. Concurrent builds may write to one directory, and each checks only its own files. */
const emittedModuleIds = new Set<string>();
const getModuleId = (name: string, bytes: Contents): string => `${basename(name)} ${computeHash(bytes)}`;

export function isEmittedByAnySession(path: string, bytes: Uint8Array): boolean {
  return emittedModuleIds.has(getModuleId(path, bytes));
}

export function registerEmittedModules(files: BuildFile[]): void {
  for (const file of files)
    if (file.name.endsWith(".wasm")) emittedModuleIds.add(getModuleId(file.name, readContents(file)));
}
