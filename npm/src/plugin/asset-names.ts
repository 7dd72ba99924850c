// Matches the asset file names that Rollup, Rolldown and Vite generate, and updates references to them.
import { posix } from "node:path";
import type { NormalizedOutputOptions, PreRenderedAsset } from "rollup";

export type AssetFileNames = NormalizedOutputOptions["assetFileNames"];

export interface Rename {
  before: string;
  after: string;
}

const placeholder = /(\[(?:name|ext|extname|hash(?::\d+)?)\])/;
const hashPlaceholder = /\[hash(?::(\d+))?\]/;

const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");

/** Returns the regular expression source that matches the expansion of `part` for an asset called `name`. */
function getPartRegExp(part: string, name: string): string {
  const hash = hashPlaceholder.exec(part);
  if (hash) return `[\\w$-]{${hash[1] ?? "1,"}}`;
  const { name: stem, ext } = posix.parse(name.replaceAll("\\", "/"));
  // The bundlers differ in whether they keep the directory of `name`, and in which characters they replace.
  if (part === "[name]") return `(?:.*/)?${stem.replace(/\W/g, ".")}`;
  if (part === "[extname]") return escapeRegExp(ext);
  return escapeRegExp(part === "[ext]" ? ext.slice(1) : part);
}

/** Whether `fileName` was generated from `pattern`. A plugin may have set it explicitly instead. */
function matchesPattern(fileName: string, pattern: string, name: string): boolean {
  const parts = pattern.split(placeholder).map((part) => getPartRegExp(part, name));
  return new RegExp(`^${parts.join("")}$`).test(fileName);
}

/** Whether `fileName` contains a content hash of `asset`, so that changing the bytes requires a rename. */
export function hasContentHash(
  fileName: string,
  assetFileNames: AssetFileNames,
  asset: PreRenderedAsset & { source: Uint8Array },
): boolean {
  const getPattern = (source: Uint8Array): string =>
    typeof assetFileNames === "string" ? assetFileNames : assetFileNames({ ...asset, source });
  const pattern = getPattern(asset.source);
  if (!asset.names.some((name) => matchesPattern(fileName, pattern, name))) return false;
  // An `assetFileNames` function may compute its own hash. Reversed bytes have the same size but a different hash.
  return hashPlaceholder.test(pattern) || getPattern(Buffer.from(asset.source).reverse()) !== pattern;
}

const pathEncoders: ((path: string) => string)[] = [
  (path) => path,
  encodeURI,
  encodeURIComponent,
  (path) => path.replaceAll("/", "\\/"),
];

/** Whether `text` may refer to `fileName`. It allows false positives. */
export function mayReference(text: string, fileName: string): boolean {
  return pathEncoders.some((encodePath) => text.includes(encodePath(posix.basename(fileName))));
}

const nameCharacter = String.raw`[\p{L}\p{N}_$@~-]`;
/** An escape sequence may end in a letter or a digit, and still encode a slash, a quote or a space. */
const startOfName = String.raw`(?:(?<!${nameCharacter}|\.)|(?<=\\[nrt]|\\u002[Ff]|%2[027Ff]))`;
const startOfRelativePath = String.raw`(?<=(?<!${nameCharacter}|[./])(?:\./)?)`;
const endOfName = String.raw`(?!\.?${nameCharacter})`;

function replaceWholeName(text: string, { before, after }: Rename, start: string): string {
  return pathEncoders.reduce((edited, encodePath) => {
    if (!edited.includes(encodePath(before))) return edited;
    // The name precedes the lookbehind, so that the lookbehind is not evaluated at every character.
    const name = escapeRegExp(encodePath(before));
    return edited.replace(new RegExp(`${name}(?<=${start}${name})${endOfName}`, "gu"), () => encodePath(after));
  }, text);
}

/**
 * Removes the common leading directories of `before` and `after`. Every path to the file ends in the returned `before`,
 * unless it is relative to one of the remaining directories.
 */
function removeCommonDirectories({ before, after }: Rename): Rename {
  const [from, to] = [before.split("/"), after.split("/")];
  const commonCount = from.findIndex((segment, index) => segment !== to[index]);
  return { before: from.slice(commonCount).join("/"), after: to.slice(commonCount).join("/") };
}

/** Returns `text`, the contents of the file `referrer`, with `rename` applied to its paths. */
export function updateReferences(text: string, referrer: string, rename: Rename): string {
  const suffixRename = removeCommonDirectories(rename);
  const edited = replaceWholeName(text, suffixRename, startOfName);
  const getRelativePath = (file: string): string => posix.relative(posix.dirname(`/${referrer}`), `/${file}`);
  const relative: Rename = { before: getRelativePath(rename.before), after: getRelativePath(rename.after) };
  return relative.before.endsWith(suffixRename.before)
    ? edited
    : replaceWholeName(edited, relative, startOfRelativePath);
}
