import { createHash, randomUUID } from "node:crypto";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { mkdir, readFile, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { onExit } from "signal-exit";
import { getErrorMessage } from "../errors.js";
import { escapeControlCharacters } from "../text.js";
import { isFile } from "./paths.js";

export interface Outcome {
  bytes: Uint8Array;
  warnings: string[];
  /** The kinds of debugging information that were dropped. */
  stripped: string[];
  sourceMap?: string;
}

export function computeHash(contents: Uint8Array | string): string {
  return createHash("sha256").update(contents).digest("hex");
}

function describePathConflict(file: string): string | undefined {
  let nearest = dirname(file);
  while (!existsSync(nearest) && nearest !== dirname(nearest)) nearest = dirname(nearest);
  return isFile(nearest) ? `${nearest} is a file, and must be a directory` : undefined;
}

/**
 * Writes `contents` to a temporary file and renames it to `file`, which concurrent builds may be reading. The temporary
 * file is removed after a failure or a signal.
 */
export async function writeFileAtomically(file: string, contents: Uint8Array | string): Promise<void> {
  const temporaryFile = `${file}.${randomUUID()}.tmp`;
  const removeTemporaryFile = (): void => {
    if (existsSync(temporaryFile)) rmSync(temporaryFile);
  };
  const stopWatchingSignals = onExit(removeTemporaryFile);
  try {
    await mkdir(dirname(file), { recursive: true });
    // Synchronous, because an asynchronous write could create the file after the signal handler has removed it.
    writeFileSync(temporaryFile, contents);
    await rename(temporaryFile, file);
  } catch (cause) {
    removeTemporaryFile();
    // No `cause` is attached, since bundlers would print its code and its stack trace below the message.
    throw new Error(
      escapeControlCharacters(`cannot write to "cacheDir": ${describePathConflict(file) ?? getErrorMessage(cause)}`),
    );
  } finally {
    stopWatchingSignals();
  }
}

/** Returns undefined if the entry for `key` is missing or corrupt. */
export async function readCacheEntry(directory: string, key: string): Promise<Outcome | undefined> {
  try {
    const { hash, ...metadata } = JSON.parse(await readFile(join(directory, `${key}.json`), "utf8"));
    const bytes = await readFile(join(directory, `${key}.wasm`));
    return computeHash(bytes) === hash ? { bytes, ...metadata } : undefined;
  } catch {
    return undefined;
  }
}

export async function writeCacheEntry(directory: string, key: string, { bytes, ...metadata }: Outcome): Promise<void> {
  await writeFileAtomically(join(directory, `${key}.wasm`), bytes);
  await writeFileAtomically(join(directory, `${key}.json`), JSON.stringify({ hash: computeHash(bytes), ...metadata }));
}
