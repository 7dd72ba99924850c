// Vite and most plugins read a .wasm file directly from disk, bypassing `load` hooks. Imports are therefore resolved to
// an optimized copy with the same base name, which they hash, inline and emit like the original.
import { randomUUID } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { basename, join } from "node:path";
import { onExit } from "signal-exit";
import { normalizePath } from "unplugin-utils";
import { computeHash, writeFileAtomically } from "./cache.js";
import type { Session, Warn } from "./session.js";

export class StagingArea {
  /** Maps the path of each staged copy to the original path. */
  readonly originals = new Map<string, string>();
  readonly #session: Session;
  readonly #copiedFiles = new Set<string>();
  /**
   * The latest update of each file. Updates are serialized, so that an old version never overwrites a newer version.
   */
  readonly #updates = new Map<string, Promise<unknown>>();
  #privateDirectory: string | undefined;

  constructor(session: Session) {
    this.#session = session;
  }

  hasCopy(file: string): boolean {
    return this.#copiedFiles.has(normalizePath(file));
  }

  /** Returns the path of the optimized copy of `file`, or undefined if the file is skipped. */
  async stageFile(file: string, warn: Warn): Promise<string | undefined> {
    if (!this.#session.isEnabled || this.originals.has(normalizePath(file))) return undefined;
    const update = Promise.allSettled([this.#updates.get(file)]).then(() => this.#updateCopy(file, warn));
    this.#updates.set(file, update);
    return update;
  }

  async #updateCopy(file: string, warn: Warn): Promise<string | undefined> {
    const original = await readFile(file);
    const bytes = await this.#session.processModule(file, original, warn);
    if (bytes === original && !this.hasCopy(file)) return undefined;

    const copy = normalizePath(join(this.#getDirectory(file, bytes), basename(file)));
    const existing = await readFile(copy).catch(() => undefined);
    if (!existing?.equals(bytes)) await writeFileAtomically(copy, bytes);
    this.originals.set(copy, normalizePath(file));
    this.#copiedFiles.add(normalizePath(file));
    return copy;
  }

  /**
   * Other builds share the cache directory, so the path is either content-addressed or private to this instance. Watch
   * mode requires a private path, because the bundler caches the path when the file changes.
   */
  #getDirectory(file: string, bytes: Uint8Array): string {
    const session = this.#session;
    const name = session.getRelativePath(file);
    if (!session.project.isWatching)
      return join(session.cacheDirectory, computeHash(name + computeHash(bytes)).slice(0, 32));
    this.#privateDirectory ??= reserveTemporaryDirectory(session.cacheDirectory);
    return join(this.#privateDirectory, computeHash(name).slice(0, 16));
  }
}

/** Returns a unique path in `parent`, which is removed when the process exits. */
function reserveTemporaryDirectory(parent: string): string {
  const directory = join(parent, `watch-${randomUUID()}`);
  onExit(() => {
    if (existsSync(directory)) rmSync(directory, { recursive: true, force: true });
  });
  return directory;
}
