// Tracks the status of each module. A bundler loads a module before it has read the scripts that may contain its
// digest, and before tree shaking, so a status is final only when the output is complete. A module is "pinned" if the
// output contains its digest, and must then keep its original bytes.
import { escapeControlCharacters } from "../text.js";
import { computeHash } from "./cache.js";
import { type BuildFile, findDigests } from "./digests.js";
import { formatSkipMessage, skipReasons } from "./skip-reasons.js";

export interface Change {
  /** The absolute path of the module, or of the script that contains it. */
  file: string;
  /** `file`, relative to the project's root. */
  name: string;
  original: Uint8Array;
  optimized: Uint8Array;
}

/**
 * An "excluded" module is one that the plugin must not process. A "fragment" is an inlined module of which only a part
 * is known. An "external" module is referenced by the output, and is not part of it.
 */
export type ModuleKind = "bundled" | "excluded" | "fragment" | "external";

/** A module as it appears in the output. */
export interface FinalModule {
  file: string;
  name: string;
  kind: ModuleKind;
  bytes: Uint8Array;
  /** The reason why optimization was skipped. Undefined if `bytes` is optimized. */
  skipReason?: string;
}

/** Either the `summary` to log for an optimized module, or the `skipReason` of a skipped module. */
export type Status = { summary: string; skipReason?: undefined } | { summary?: undefined; skipReason: string };

type Entry = Change & Status & { kind: ModuleKind; originalHash: string; outputHash: string; loggedText?: string };

const isInlined = ({ name }: Change): boolean => !name.endsWith(".wasm");
const isChanged = ({ originalHash, outputHash }: Entry): boolean => originalHash !== outputHash;

export class ModuleStatusTable {
  /** A source has several entries if the outputs of a build differ in their source map settings. */
  readonly #entriesBySource = new Map<string, Entry[]>();
  readonly #entriesByOutputHash = new Map<string, Set<Entry>>();
  /** The entries that were recorded since the last call of `takeFinalModules`. */
  readonly #recentEntries = new Set<Entry>();
  /** The entries of the outputs that were completed since the last call of `takeLogLines`. */
  readonly #emittedEntries = new Set<Entry>();
  /** Maps the hash of each pinned module to the name of a file that contains its digest. */
  readonly #pins = new Map<string, string>();
  /** The hashes of the originals that replace the optimized bytes of pinned modules. */
  readonly #restoredHashes = new Set<string>();

  recordStatus(change: Change, status: Status, kind: ModuleKind = "bundled"): void {
    const originalHash = computeHash(change.original);
    const outputHash = change.optimized === change.original ? originalHash : computeHash(change.optimized);
    // A file's new version replaces its previous version, but a script may contain several modules.
    const source = isInlined(change) ? `${change.name} ${originalHash}` : change.name;
    const entry: Entry = { ...change, ...status, kind, originalHash, outputHash };
    const entries = [entry];
    for (const previous of this.#entriesBySource.get(source) ?? []) {
      const isSameVersion = previous.originalHash === originalHash;
      // A bundler in watch mode may still have the optimized bytes, so a change is kept even after it is undone.
      if (isSameVersion && (previous.outputHash !== outputHash || previous.kind !== kind)) {
        entries.push(previous);
        continue;
      }
      if (isSameVersion) entry.loggedText = previous.loggedText;
      this.#entriesByOutputHash.get(previous.outputHash)?.delete(previous);
      this.#recentEntries.delete(previous);
      this.#emittedEntries.delete(previous);
    }
    this.#entriesBySource.set(source, entries);
    this.#recentEntries.add(entry);
    // A concurrent search may have found the digest while the module was being optimized.
    if (isChanged(entry) && this.#pins.has(originalHash)) this.#restoredHashes.add(originalHash);
    if (kind !== "external") this.#entriesByOutputHash.getOrInsert(outputHash, new Set()).add(entry);
  }

  /** Whether `bytes` is the result of processing a module, and so needs no further processing. */
  isProcessed(bytes: Uint8Array): boolean {
    const hash = computeHash(bytes);
    return this.#findEntries(hash).length > 0 || this.#restoredHashes.has(hash);
  }

  /** Whether the .wasm file `name` is an input of the build. */
  isInput(name: string): boolean {
    return this.#entriesBySource.get(name)?.some(isChanged) ?? false;
  }

  get restoredHashes(): ReadonlySet<string> {
    return this.#restoredHashes;
  }

  get hasPinnedChanges(): boolean {
    return this.#restoredHashes.size > 0;
  }

  /** Returns the skip reason if the build contains a digest of the module with `hash`. */
  getPinReason(hash: string): string | undefined {
    const fileName = this.#pins.get(hash);
    return fileName === undefined ? undefined : skipReasons.formatPinned(fileName);
  }

  /**
   * Searches `files` for digests of the changed modules and of the `pending` modules. Returns whether it found a
   * digest.
   */
  findPins(files: Iterable<BuildFile>, pending: Uint8Array[] = []): boolean {
    const changed = this.#changes.filter(({ originalHash }) => !this.#pins.has(originalHash));
    const fileNames = findDigests([...changed.map(({ original }) => original), ...pending], files);
    for (const [original, fileName] of fileNames) this.#pins.set(computeHash(original), fileName);
    for (const { originalHash } of changed) if (this.#pins.has(originalHash)) this.#restoredHashes.add(originalHash);
    return fileNames.size > 0;
  }

  /** The changes of pinned modules, which must be reverted in the bundler's output. */
  get pinnedChanges(): Change[] {
    return this.#changes.filter(({ originalHash }) => this.#pins.has(originalHash));
  }

  /** Returns the pinned change whose `optimized` equals `bytes`. Throws if several originals match. */
  findPinnedChange(bytes: Uint8Array): Change | undefined {
    const changes = this.#findEntries(computeHash(bytes)).filter(isChanged);
    const [change, ...others] = changes.filter(({ originalHash }) => this.#pins.has(originalHash));
    const duplicate = others.find(({ originalHash }) => originalHash !== change?.originalHash);
    if (change && duplicate) throw createRestoreError(change, `its optimized bytes equal those of ${duplicate.name}`);
    return change;
  }

  /** Returns the change whose `optimized` equals `bytes`. Prefers a .wasm file to an inlined module. */
  findChange(bytes: Uint8Array): Change | undefined {
    const changes = this.#findEntries(computeHash(bytes)).filter(isChanged);
    return changes.find((change) => !isInlined(change)) ?? changes[0];
  }

  /** Returns the modules to check for an output whose modules have `emittedHashes`, and queues their log lines. */
  takeFinalModules(emittedHashes: Set<string>): FinalModule[] {
    const modules = new Map<string, FinalModule>();
    for (const entry of this.#entries) {
      const { file, name, kind, originalHash } = entry;
      const pin = this.getPinReason(originalHash);
      const hash = pin ? originalHash : entry.outputHash;
      const isRecent = this.#recentEntries.has(entry);
      const isEmitted = kind === "fragment" || kind === "external" ? isRecent : emittedHashes.has(hash);
      if (isEmitted) this.#emittedEntries.add(entry);
      // Another plugin may have encoded a file in a way that is not recognized, so a skipped file is always checked.
      const skipReason = pin ?? entry.skipReason;
      if (kind !== "external" && (isEmitted || (isRecent && skipReason && !isInlined(entry))))
        modules.set(`${name} ${hash}`, { file, name, kind, skipReason, bytes: pin ? entry.original : entry.optimized });
    }
    this.#recentEntries.clear();
    return [...modules.values()];
  }

  /** Dequeues the pending log lines. Modules of one script that have the same outcome share a line. */
  takeLogLines(): string[] {
    const lines = new Map<string, { name: string; text: string; hashes: Set<string> }>();
    for (const entry of this.#emittedEntries) {
      const { name, originalHash } = entry;
      const skipReason = this.getPinReason(originalHash) ?? entry.skipReason;
      const text = skipReason ? formatSkipMessage(skipReason) : (entry.summary as string);
      if (entry.loggedText !== text)
        lines.getOrInsert(`${name}: ${text}`, { name, text, hashes: new Set() }).hashes.add(originalHash);
      entry.loggedText = text;
    }
    this.#emittedEntries.clear();
    return [...lines.values()].map(({ name, text, hashes }) =>
      escapeControlCharacters(`${name}${hashes.size > 1 ? `, each of ${hashes.size} modules` : ""}: ${text}`),
    );
  }

  #findEntries(outputHash: string): Entry[] {
    return [...(this.#entriesByOutputHash.get(outputHash) ?? [])];
  }

  get #entries(): Entry[] {
    return [...this.#entriesBySource.values()].flat();
  }

  get #changes(): Entry[] {
    return this.#entries.filter(isChanged);
  }
}

export function createRestoreError({ name }: Change, cause: string): Error {
  return new Error(
    escapeControlCharacters(`${name}: the build holds a digest of it, but ${cause}; add it to "exclude"`),
  );
}
