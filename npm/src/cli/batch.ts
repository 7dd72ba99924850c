// whittle INPUT... --out-dir DIRECTORY, or --in-place. Each file is processed independently, and may fail
// independently.
import { availableParallelism } from "node:os";
import { initialize } from "../engine/module.js";
import { getErrorMessage, WhittleError } from "../errors.js";
import { createOptimizer, type Optimizer } from "../jobs/optimizer.js";
import { findTargetViolation } from "../plugin/constraints.js";
import {
  formatSkipMessage,
  getSkipReason,
  isDotNetAssembly,
  isFeatureTest,
  skipReasons,
} from "../plugin/skip-reasons.js";
import type { Report } from "../report.js";
import { describeSizes, formatJson } from "../text.js";
import { fs, path } from "./builtins.js";
import { checkPathWritable } from "./checks.js";
import { ExitError, exitCodes } from "./exit.js";
import { type OutputFile, runFileOperation } from "./files.js";
import * as job from "./job.js";
import { ModuleFiles } from "./module-files.js";
import { isSameFile } from "./paths.js";
import { findPinnedModules } from "./pinned.js";
import { planTasks, type Task } from "./plan.js";
import type { Settings } from "./settings.js";
import { checkSourceReplaceable, readSource, rejectHandWrittenOutput, type Source, toExitError } from "./source.js";
import { logLine, logWarning } from "./terminal.js";
import { writeFiles } from "./write.js";

interface TaskResult {
  bytes: Uint8Array;
  outputs: OutputFile[];
  warnings: string[];
  report?: Report;
  preservesNames?: boolean;
  skipped?: string;
}

/** A file's entry in the report. */
interface ReportEntry {
  input: string;
  output: string;
  sizes?: job.MeasuredSizes;
  report?: Report;
  skipped?: string;
  error?: string;
}

class Batch {
  readonly entries: Map<Task, ReportEntry>;
  readonly raw = { input: 0, output: 0, files: 0 };
  readonly exitCodes: number[] = [];
  readonly #settings: Settings;
  readonly #optimizer: Optimizer;
  readonly #pinned: Map<Task, string>;

  constructor(tasks: Task[], settings: Settings, optimizer: Optimizer) {
    this.entries = new Map(tasks.map((task) => [task, { input: task.input, output: task.output }]));
    this.#settings = settings;
    this.#optimizer = optimizer;
    this.#pinned = findPinnedModules(tasks);
  }

  async runTask(task: Task): Promise<void> {
    const entry = this.entries.get(task) as ReportEntry;
    try {
      const source = await readSource(task.input);
      checkSourceReplaceable(source, task);
      if (this.#settings.outputDirectory) await rejectHandWrittenOutput(task.output);
      const outcome = await this.#optimizeModule(task, source).catch((error: unknown) => {
        throw toExitError(error, source, true);
      });
      runFileOperation("write", task.output, () => fs.mkdirSync(path.dirname(task.output), { recursive: true }));
      await writeFiles(outcome.outputs);
      await this.#recordOutcome(entry, source.bytes, outcome);
    } catch (error) {
      const exitError =
        error instanceof ExitError ? error : new ExitError("internal", `${task.input}: ${getErrorMessage(error)}`);
      entry.error = exitError.message;
      this.exitCodes.push(exitError.exitCode);
      logLine(`whittle: ${exitError.message}`);
    }
  }

  /** Optimizes `source`. If `task.inputDirectory` is set, applies the same skip rules as the plugins. */
  async #optimizeModule(task: Task, source: Source): Promise<TaskResult> {
    const original = source.bytes;
    const skipReason =
      task.inputDirectory && (isDotNetAssembly(original) ? skipReasons.assembly : this.#pinned.get(task));
    if (skipReason) return this.#skipModule(task, original, skipReason);
    const files = new ModuleFiles(source, task, this.#settings);
    try {
      const result = files.finalizeResult(await this.#optimizer.optimize(original, files.policy));
      const { bytes, report } = result;
      if (task.inputDirectory && (await isFeatureTest(this.#optimizer, original, bytes, files.policy)))
        return this.#skipModule(task, original, skipReasons.featureTest);
      const outputs = await files.getOutputs(result);
      return {
        bytes,
        outputs,
        warnings: files.getWarnings(report, outputs),
        report,
        preservesNames: files.preservesNames,
      };
    } catch (error) {
      const reason = task.inputDirectory && error instanceof WhittleError && getSkipReason(error, original);
      if (reason) return this.#skipModule(task, original, reason);
      throw error;
    }
  }

  async #skipModule({ input, output }: Task, bytes: Uint8Array, reason: string): Promise<TaskResult> {
    const violation = await findTargetViolation(
      this.#optimizer,
      bytes,
      job.resolvePolicy(bytes, this.#settings),
      reason,
    );
    if (violation) throw new WhittleError({ code: "target", message: violation });
    const outputs = isSameFile(input, output)
      ? []
      : [{ file: output, contents: await job.encodeOutput(output, bytes, this.#settings) }];
    return { bytes, outputs, warnings: [], skipped: reason };
  }

  async #recordOutcome(entry: ReportEntry, original: Uint8Array, outcome: TaskResult): Promise<void> {
    const { bytes, warnings, report, preservesNames, skipped } = outcome;
    const settings = this.#settings;
    const sizes = await job.measureModuleSizes(original, bytes, settings);
    Object.assign(entry, { sizes, skipped, report: settings.report ? report : undefined });
    this.raw.input += original.length;
    this.raw.output += bytes.length;
    this.raw.files++;
    for (const warning of warnings) logWarning(`${entry.input}: ${warning}`);
    const summary = skipped
      ? formatSkipMessage(skipped)
      : job.describeResult(original.length, bytes.length, preservesNames);
    if (!settings.quiet) logLine(`${entry.input}: ${summary}`);
    job.logTimings(report);
    if (await job.reportBudgetOverruns(entry.input, bytes, sizes, settings)) this.exitCodes.push(exitCodes.budget);
  }
}

function sumSizes(entries: ReportEntry[]): job.MeasuredSizes {
  const total = { input: { raw: 0, gzip: 0, brotli: 0 }, output: { raw: 0, gzip: 0, brotli: 0 } };
  for (const { sizes } of entries)
    for (const side of ["input", "output"] as const)
      for (const metric of ["raw", "gzip", "brotli"] as const) total[side][metric] += sizes?.[side][metric] ?? 0;
  return total;
}

export async function optimizeBatch(inputs: string[], settings: Settings): Promise<void> {
  const tasks = planTasks(inputs, settings);
  if (settings.report) checkPathWritable(settings.report);
  const { threads } = settings;
  await initialize({ threads }).catch((error: unknown) => {
    throw toExitError(error, { name: "the engine" });
  });
  const workers = Math.min(threads ?? availableParallelism(), tasks.length);
  const optimizer = createOptimizer({ workers, timeLimit: Infinity, memoryLimit: Infinity });
  const batch = new Batch(tasks, settings, optimizer);

  // The largest files are dequeued first, to balance the load across workers.
  const queue = [...tasks].sort((left, right) => left.size - right.size);
  const drainQueue = async (): Promise<void> => {
    for (let task = queue.pop(); task; task = queue.pop()) await batch.runTask(task);
  };
  await Promise.all(Array.from({ length: workers }, drainQueue)).finally(() => optimizer.dispose());

  const files = [...batch.entries.values()];
  const total = sumSizes(files);
  if (settings.report) await writeFiles([{ file: settings.report, contents: formatJson({ files, total }) }]);
  const { input, output, files: count } = batch.raw;
  if (!settings.quiet && count > 1) logLine(`total of ${count} files: ${describeSizes(input, output)}`);
  if (count > 0) job.logCompressedSizes(total, settings);
  // A write failure takes precedence over an exceeded budget, and has a lower exit code.
  if (batch.exitCodes.length > 0) process.exitCode = Math.min(...batch.exitCodes);
}
