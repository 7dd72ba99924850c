// Searches text files for digests of a module, which an integrity check would compare the module with.
import { hash } from "node:crypto";
import { closeSync, openSync, readSync } from "node:fs";
import { computeFingerprint } from "../fingerprint.js";
import { splitQuery } from "./paths.js";
import { SubstringIndex } from "./substring-index.js";

export type Contents = Uint8Array | string;

/** A file in memory, or one that is read from `path` in chunks, and so may have any size. */
export type BuildFile = { name: string } & ({ contents: Contents } | { path: string });

export type ReadErrorHandler = (path: string, error: unknown) => void;

export const algorithms = ["md5", "sha1", "sha256", "sha384", "sha512"];
/** Chunk size in bytes. It must be even, so that no UTF-16 code unit is split. */
const chunkSize = 2 ** 16;
/**
 * Overlap of consecutive chunks, in characters. It exceeds the longest encoded digest (a list of 64 hexadecimal bytes)
 * plus an incomplete escape sequence.
 */
const overlapLength = 512;
/** Number of leading bytes that are searched for a zero byte, which marks a file as binary. */
const sampleSize = 512;

/** Memoizes `encodeDigests`, which a build calls repeatedly and which dominates the time of a cached build. */
const encodedDigestCache = new WeakMap<Uint8Array, string[]>();

function computeEncodedDigests(contents: Contents): string[] {
  return algorithms.flatMap((algorithm) => {
    const digest = hash(algorithm, contents, "buffer");
    const hex = digest.toString("hex");
    const base64 = digest.toString("base64").replace(/=+$/, "");
    const lists = [digest.join(), hex.replace(/../g, ",0x$&").slice(1)];
    return [hex, base64, digest.toString("base64url"), ...lists].map((encoded) => encoded.toLowerCase());
  });
}

/** Returns each digest of `contents` in each encoding, in lower case and without padding. */
export function encodeDigests(contents: Contents): string[] {
  if (typeof contents === "string") return computeEncodedDigests(contents);
  // Include the fingerprint, by which the runtime looks up a module's JavaScript translation.
  return encodedDigestCache.getOrInsertComputed(contents, () => [
    ...computeEncodedDigests(contents),
    computeFingerprint(contents),
  ]);
}

function* readChunks(path: string, onReadError?: ReadErrorHandler): Iterable<Buffer> {
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    const buffer = Buffer.allocUnsafe(chunkSize);
    for (let size = readSync(descriptor, buffer); size > 0; size = readSync(descriptor, buffer))
      yield buffer.subarray(0, size);
  } catch (error) {
    if (!onReadError) throw error;
    onReadError(path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function* splitIntoChunks(contents: Contents): Iterable<Buffer | string> {
  for (let start = 0; start < contents.length; start += chunkSize) {
    const end = start + chunkSize;
    yield typeof contents === "string" ? contents.slice(start, end) : Buffer.from(contents.subarray(start, end));
  }
}

/** Returns undefined for a binary file. */
function detectEncoding(firstChunk: Uint8Array): BufferEncoding | undefined {
  if (firstChunk[0] === 0xff && firstChunk[1] === 0xfe) return "utf16le";
  return firstChunk.subarray(0, sampleSize).includes(0) ? undefined : "latin1";
}

/** Converts to lower case, and removes the spaces in lists and the escapes of base64 in JSON, HTML and URLs. */
function normalizeText(text: string): string {
  return text
    .toLowerCase()
    .replace(/\\{2,}/g, "\\")
    .replace(/\\u002b|&#x2b;|&#43;|%2b/g, "+")
    .replace(/\\u002f|\\\/|&#x2f;|&#47;|%2f/g, "/")
    .replace(/,\s+/g, ",");
}

/** Yields the normalized text of `file` in overlapping chunks, or nothing for a binary file or a source map. */
function* readNormalizedText(file: BuildFile, onReadError?: ReadErrorHandler): Iterable<string> {
  // Skip source maps: they contain comments and dead code, and must not affect which modules are optimized.
  if (splitQuery(file.name)[0].endsWith(".map")) return;
  let encoding: BufferEncoding | undefined;
  let text = "";
  for (const chunk of "path" in file ? readChunks(file.path, onReadError) : splitIntoChunks(file.contents)) {
    encoding ??= typeof chunk === "string" ? "utf8" : detectEncoding(chunk);
    if (!encoding) return;
    text = normalizeText(text.slice(-overlapLength) + (typeof chunk === "string" ? chunk : chunk.toString(encoding)));
    yield text;
  }
}

/**
 * Maps each key of `digestsByKey` to the name of the first of `files` that contains one of its digests, which come from
 * `encodeDigests`. Each file is read at most once. Without `onReadError`, an unreadable file throws.
 */
export function searchForDigests<Key>(
  digestsByKey: Map<Key, string[]>,
  files: Iterable<BuildFile>,
  onReadError?: ReadErrorHandler,
): Map<Key, string> {
  const fileNames = new Map<Key, string>();
  if (digestsByKey.size === 0) return fileNames;
  const index = new SubstringIndex(
    [...digestsByKey].flatMap(([key, digests]) => digests.map((digest): [string, Key] => [digest, key])),
  );
  for (const file of files) {
    for (const text of readNormalizedText(file, onReadError)) {
      for (const key of index.findValues(text)) fileNames.getOrInsert(key, file.name);
      if (fileNames.size === digestsByKey.size) return fileNames;
    }
  }
  return fileNames;
}

/** Like `searchForDigests`, with each of `inputs` as its own key. */
export function findDigests<Input extends Contents>(inputs: Input[], files: Iterable<BuildFile>): Map<Input, string> {
  return searchForDigests(new Map(inputs.map((input) => [input, encodeDigests(input)])), files);
}

export type PinCheck = (module: Uint8Array) => boolean;

/**
 * Returns a predicate for whether `listFiles()` contains a digest of one of `modules`. The search runs once, on the
 * first call.
 */
export function createPinCheck(modules: Uint8Array[], listFiles: () => Iterable<BuildFile>): PinCheck {
  let pinned: Uint8Array[] | undefined;
  return (module) => {
    pinned ??= [...findDigests(modules, listFiles()).keys()];
    return pinned.some((candidate) => Buffer.compare(candidate, module) === 0);
  };
}
