// Optimizes one module for a source map mode, or finds the result in memory or in the cache.
import { readFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { findOverruns, type Sizes } from "../budget.js";
import { engineFileNames } from "../engine/variants.js";
import { getErrorMessage } from "../errors.js";
import { createOptimizer, type Policy, WhittleError } from "../index.js";
import { describeFailure, describeSizes, escapeControlCharacters } from "../text.js";
import { version } from "../version.js";
import { computeHash, type Outcome, readCacheEntry, writeCacheEntry } from "./cache.js";
import { findSourceMap, findStrippedDebugInfo, getMapFileName, type OutputMap } from "./debug-info.js";
import type { Contents } from "./digests.js";
import type { FilePolicy } from "./options.js";
import { formatSkipMessage, getSkipReason, isFeatureTest, skipReasons } from "./skip-reasons.js";
import type { SourceMapMode } from "./source-map-settings.js";
import type { Status } from "./status-table.js";

export type Warn = (message: string) => void;

interface Job {
  file: string;
  /** `file`, relative to the project's root. */
  name: string;
  original: Uint8Array;
  /** The hash of `original`. */
  hash: string;
  policy: FilePolicy;
  mode: SourceMapMode;
  /** Undefined if caching is disabled. */
  cacheDirectory?: string;
  warn: Warn;
}

interface JobResult {
  bytes: Uint8Array;
  status: Status;
}

type JobPolicy = Policy<string | undefined>;

export const engineHashes = Object.values(engineFileNames).map((fileName) =>
  computeHash(readFileSync(new URL(fileName, import.meta.url))),
);
/** Shared by all builds in the process. Idle workers do not prevent the process from exiting. */
export const optimizer = createOptimizer({
  workers: availableParallelism(),
  timeLimit: Infinity,
  memoryLimit: Infinity,
});

const computeKey = (hash: string, policy: JobPolicy): string =>
  computeHash(JSON.stringify([version, engineHashes, hash, policy]));

/** Returns `policy` with the debug information that the source map `mode` allows. */
function applySourceMapMode({ file, original, hash, policy: filePolicy, mode }: Job, warn: Warn): JobPolicy {
  if (mode === "none") return filePolicy;
  const policy: JobPolicy = { ...filePolicy, sourceMap: findSourceMap(file, original, warn) };
  if (mode === "linked") {
    policy.debug ??= "names";
    if (policy.sourceMap) policy.sourceMapURL = getMapFileName(file, computeKey(hash, policy));
  } else if (policy.sourceMap) {
    policy.stripSections = [...(policy.stripSections ?? []), "sourceMappingURL"];
  }
  return policy;
}

async function optimizeModuleWithCache(
  { original, cacheDirectory, warn }: Job,
  policy: JobPolicy,
  key: string,
): Promise<Outcome & { isCached: boolean }> {
  const cached = cacheDirectory && (await readCacheEntry(cacheDirectory, key));
  if (cached) return { ...cached, isCached: true };
  const { bytes, report, sourceMap } = await optimizer.optimize(original, policy);
  const outcome = { bytes, sourceMap, warnings: report.warnings, stripped: findStrippedDebugInfo(report, !!sourceMap) };
  // A cache write failure is only a warning, because the output does not depend on the entry.
  if (cacheDirectory)
    await writeCacheEntry(cacheDirectory, key, outcome).catch((error: unknown) => warn(getErrorMessage(error)));
  return { ...outcome, isCached: false };
}

export class JobRunner {
  readonly #budget: Partial<Sizes>;
  /** The latest job for each file and source map mode, so that an unchanged file is processed once. */
  readonly #latestJobs = new Map<string, { key: string; result: Promise<JobResult> }>();
  /** Keyed by the hash of the optimized module. */
  readonly #maps = new Map<string, OutputMap>();

  constructor(budget: Partial<Sizes>) {
    this.#budget = budget;
  }

  getSourceMap(optimized: Contents): OutputMap | undefined {
    return this.#maps.get(computeHash(optimized));
  }

  /** Rejects with a `WhittleError` if the engine rejects the module, and with an `Error` if it exceeds the budget. */
  runJob(job: Job): Promise<JobResult> {
    const warnings: string[] = [];
    const policy = applySourceMapMode(job, (text) => warnings.push(text));
    const key = computeKey(job.hash, policy);
    const jobId = `${job.mode} ${job.file}`;
    const latest = this.#latestJobs.get(jobId);
    if (latest?.key === key) return latest.result;
    for (const warning of warnings) job.warn(warning);
    const result = this.#executeJob(job, policy, key);
    this.#latestJobs.set(jobId, { key, result });
    return result;
  }

  async #executeJob(job: Job, policy: JobPolicy, key: string): Promise<JobResult> {
    const { name, original, warn } = job;
    const createSkippedResult = (skipReason: string): JobResult => ({ bytes: original, status: { skipReason } });
    try {
      const { bytes, warnings, stripped, sourceMap, isCached } = await optimizeModuleWithCache(job, policy, key);
      if (await isFeatureTest(optimizer, original, bytes, policy)) return createSkippedResult(skipReasons.featureTest);
      for (const warning of warnings) warn(warning);
      const overruns = await findOverruns(bytes, this.#budget);
      if (overruns.length > 0) throw new Error(escapeControlCharacters(`${name}: ${overruns.join("; ")}`));
      if (sourceMap) this.#maps.set(computeHash(bytes), { url: policy.sourceMapURL, text: sourceMap });
      const summaryParts = [describeSizes(original.length, bytes.length)];
      if (stripped.length > 0) summaryParts.push(`stripped its ${stripped.join(" and ")}`);
      if (isCached) summaryParts.push("cached");
      return { bytes, status: { summary: summaryParts.join(", ") } };
    } catch (cause) {
      if (!(cause instanceof WhittleError)) throw cause;
      const skipReason = getSkipReason(cause, original);
      if (skipReason) return createSkippedResult(skipReason);
      // A user cannot change a dependency's use of a proposal, so an `unsupported` error in it does not fail the build.
      if (cause.code !== "unsupported" || !name.split("/").includes("node_modules")) throw cause;
      warn(formatSkipMessage(describeFailure(cause)));
      return createSkippedResult(describeFailure(cause));
    }
  }
}
