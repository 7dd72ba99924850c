// The bundler-independent part of the plugins: filters files, optimizes them, checks the output, and logs the results.
import { relative, resolve } from "node:path";
import { createFilter, normalizePath } from "unplugin-utils";
import { parseBudget, type Sizes } from "../budget.js";
import { WhittleError } from "../index.js";
import { findCustomSection } from "../sections.js";
import { describeFailure, escapeControlCharacters } from "../text.js";
import { computeHash } from "./cache.js";
import { checkSkippedModule } from "./constraints.js";
import { createMapFile, type MapFile } from "./debug-info.js";
import type { BuildFile, Contents, PinCheck } from "./digests.js";
import { findEmittedHashes, registerEmittedModules } from "./emitted-modules.js";
import { engineHashes, JobRunner, optimizer, type Warn } from "./jobs.js";
import { listFiles } from "./list-files.js";
import { type FilePolicy, type PluginOptions, validateOptions } from "./options.js";
import { isDotNetAssembly, skipReasons } from "./skip-reasons.js";
import type { SourceMapMode, SourceMapSettings } from "./source-map-settings.js";
import { type Change, createRestoreError, type ModuleKind, ModuleStatusTable } from "./status-table.js";

export type { Warn };

/** The settings that the plugin derives from the bundler's resolved configuration. */
export interface Project {
  root: string;
  isDevelopment: boolean;
  /**
   * Whether the output is unknown, as under a development server. Each module is then checked and logged immediately.
   */
  isServing?: boolean;
  /** Whether the bundler caches resolved paths between builds. */
  isWatching?: boolean;
  /** The source map mode that is applied on load. It is at least as strict as the mode of every output. */
  sourceMapMode?: SourceMapMode;
  /**
   * Under Vite, the settings of the client, which replace those of a server environment. A server's code has the URLs
   * of the client's assets, which depend on their bytes, and a framework may publish the server's assets.
   */
  clientSourceMaps?: SourceMapSettings;
  /** The directory whose files are copied to the output unchanged. */
  publicDirectory?: string;
  logLine(line: string): void;
}

export interface ProcessOptions {
  /** Defaults to `project.sourceMapMode`. */
  sourceMapMode?: SourceMapMode;
  /** Whether a module that the engine rejects is skipped. By default it fails the build. */
  skipsOnError?: boolean;
}

export class Session {
  project: Project = { root: process.cwd(), isDevelopment: false, logLine: console.error };
  readonly statusTable = new ModuleStatusTable();
  readonly #options: PluginOptions;
  readonly #budget: Partial<Sizes>;
  readonly #jobs: JobRunner;

  constructor(options: PluginOptions) {
    validateOptions(options);
    this.#options = options;
    this.#budget = parseBudget(options.budget ?? {});
    this.#jobs = new JobRunner(this.#budget);
  }

  get isEnabled(): boolean {
    return this.#options.enabled ?? !this.project.isDevelopment;
  }

  get cacheDirectory(): string {
    return resolve(this.project.root, this.#options.cacheDir ?? "node_modules/.cache/wasm-whittle");
  }

  /** A hash of the plugin's settings and of the engine. */
  get fingerprint(): string {
    const { policy, include, exclude } = this.#options;
    const settings = [typeof policy === "function" ? policy : JSON.stringify(policy), include, exclude];
    return computeHash([engineHashes, settings, this.project.sourceMapMode].join());
  }

  getRelativePath(file: string): string {
    return normalizePath(relative(this.project.root, file));
  }

  /** Whether `include` is set, and matches `file`. */
  isExplicitlyIncluded(file: string): boolean {
    return this.#options.include !== undefined && this.#isIncluded(file);
  }

  /** Returns the source map to emit for the output file `assetName`, whose contents are `bytes`. */
  getMapFile(assetName: string, bytes: Contents, settings: SourceMapSettings): MapFile | undefined {
    const map = settings.mode === "none" ? undefined : this.#jobs.getSourceMap(bytes);
    return map && createMapFile(assetName, map, settings);
  }

  get publicFiles(): string[] {
    const { publicDirectory } = this.project;
    return publicDirectory ? listFiles(publicDirectory) : [];
  }

  *iteratePublicFiles(): Iterable<BuildFile> {
    for (const path of this.publicFiles) yield { name: this.getRelativePath(path), path };
  }

  /** Returns the optimized bytes of `file`, or the same `original` object if it is skipped or unchanged. */
  async processModule(
    file: string,
    original: Uint8Array,
    warn: Warn,
    options: ProcessOptions = {},
  ): Promise<Uint8Array> {
    if (!this.isEnabled) return original;
    const bytes = await this.#optimizeOrSkipModule(file, original, warn, options);
    await this.flushResultsIfServing([{ name: file, contents: bytes }], warn);
    return bytes;
  }

  /**
   * Returns the variant of the processed module `bytes` for `sourceMapMode`, which may differ from
   * `project.sourceMapMode`. `isPinned` tests whether another plugin has written a digest of `bytes` to the output.
   */
  async getOutputVariant(
    bytes: Uint8Array,
    warn: Warn,
    sourceMapMode: SourceMapMode,
    isPinned: PinCheck = () => false,
  ): Promise<Uint8Array> {
    const change = this.statusTable.findChange(bytes);
    if (!change) return bytes;
    const variant = await this.processModule(change.file, change.original, warn, { sourceMapMode });
    if (Buffer.compare(variant, bytes) === 0 || !isPinned(bytes)) return variant;
    if (findCustomSection(bytes, "name") && !findCustomSection(variant, "name"))
      throw createRestoreError(change, "that digest is of a module with names, which this output must not disclose");
    return bytes;
  }

  /** Records that `file` is skipped for `reason`, and returns `original`. */
  skipModule(file: string, original: Uint8Array, reason: string, kind: ModuleKind = "bundled"): Uint8Array {
    const isExcluded = !this.#isIncluded(file);
    const change = { file, name: this.getRelativePath(file), original, optimized: original };
    const skipReason = isExcluded ? skipReasons.excluded : reason;
    this.statusTable.recordStatus(change, { skipReason }, isExcluded && kind === "bundled" ? "excluded" : kind);
    return original;
  }

  /** If `project.isServing`, checks and logs `files` as the output. */
  async flushResultsIfServing(files: BuildFile[], warn: Warn): Promise<void> {
    if (!this.project.isServing) return;
    await this.checkOutput(files, warn);
    this.logResults();
  }

  /** Throws if a skipped module in the output `files` violates `target` or `budget`, and queues the log lines. */
  async checkOutput(files: BuildFile[], warn: Warn, { isPostBuild = false } = {}): Promise<void> {
    if (!isPostBuild) registerEmittedModules(files);
    const modules = this.statusTable.takeFinalModules(findEmittedHashes(files)).filter(({ skipReason }) => skipReason);
    const failures = modules.map(async (module) => {
      const isExcluded = module.kind === "excluded" || !this.#isIncluded(module.file);
      const policy = isExcluded && typeof this.#options.policy === "function" ? {} : this.#getPolicy(module.file);
      const { errors, warnings } = await checkSkippedModule(optimizer, module, policy, this.#budget);
      const formatMessage = (text: string): string => escapeControlCharacters(`${module.name}: ${text}`);
      for (const warning of warnings) warn(formatMessage(warning));
      const messages = errors.length > 0 ? [formatMessage(errors.join("; "))] : [];
      // `exclude` explicitly accepts the unoptimized module, so a violation is only a warning.
      if (isExcluded) for (const message of messages) warn(message);
      return isExcluded ? [] : messages;
    });
    const messages = (await Promise.all(failures)).flat();
    if (messages.length > 0) throw new Error(messages.join("\n"));
  }

  /**
   * Throws unless the instantiation code that a bundler generated for `change.optimized` also links `change.original`.
   */
  async checkImportsMatch(change: Change): Promise<void> {
    const [before, after] = await Promise.all([
      optimizer.inspect(change.original),
      optimizer.inspect(change.optimized),
    ]);
    if (before.imports.length !== after.imports.length)
      throw createRestoreError(change, "the bundler has already linked it with fewer imports");
  }

  /** Logs the outcome for each module that `checkOutput` has found in the output. */
  logResults(): void {
    const { log = this.project.logLine } = this.#options;
    for (const line of this.statusTable.takeLogLines()) if (log) log(line);
  }

  #isIncluded(file: string): boolean {
    const { include, exclude } = this.#options;
    return createFilter(include, exclude, { resolve: this.project.root })(file);
  }

  #getPolicy(file: string): FilePolicy {
    const { policy } = this.#options;
    return (typeof policy === "function" ? policy(normalizePath(file)) : policy) ?? {};
  }

  async #optimizeOrSkipModule(
    file: string,
    original: Uint8Array,
    warn: Warn,
    options: ProcessOptions,
  ): Promise<Uint8Array> {
    if (!this.#isIncluded(file)) return this.skipModule(file, original, skipReasons.excluded);
    const hash = computeHash(original);
    if (engineHashes.includes(hash)) return this.skipModule(file, original, skipReasons.engine, "excluded");
    const reason = isDotNetAssembly(original) ? skipReasons.assembly : this.statusTable.getPinReason(hash);
    if (reason) return this.skipModule(file, original, reason);

    const name = this.getRelativePath(file);
    const mode = options.sourceMapMode ?? this.project.sourceMapMode ?? "none";
    const warnWithFileName: Warn = (message) => warn(escapeControlCharacters(`${name}: ${message}`));
    try {
      const cacheDirectory = (this.#options.cache ?? true) ? this.cacheDirectory : undefined;
      const job = {
        file,
        name,
        original,
        hash,
        policy: this.#getPolicy(file),
        mode,
        cacheDirectory,
        warn: warnWithFileName,
      };
      const { bytes, status } = await this.#jobs.runJob(job);
      const optimized = Buffer.compare(bytes, original) === 0 ? original : bytes;
      this.statusTable.recordStatus({ file, name, original, optimized }, status);
      return optimized;
    } catch (cause) {
      if (!(cause instanceof WhittleError)) throw cause;
      if (options.skipsOnError) return this.skipModule(file, original, describeFailure(cause));
      throw new WhittleError({
        code: cause.code,
        message: escapeControlCharacters(`${name}: ${describeFailure(cause)}`),
      });
    }
  }
}
