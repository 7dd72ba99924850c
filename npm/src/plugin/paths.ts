// Converts bundler module ids to file paths.
import { statSync } from "node:fs";
import { dirname, resolve } from "node:path";

export function splitQuery(id: string): [path: string, query: string] {
  const start = id.search(/\?|$/);
  return [id.slice(0, start), id.slice(start)];
}

export function isFile(path: string): boolean {
  return !path.includes("\0") && statSync(path, { throwIfNoEntry: false })?.isFile() === true;
}

export function resolvePathFromScript(id: string, path: string): string {
  return resolve(dirname(splitQuery(id)[0]), path);
}
