import { minMemoryBytes } from "../engine/memory.js";
import type { ArgumentOf, Operation, ResultOf } from "../engine/operations.js";
import { getErrorMessage, WhittleError } from "../errors.js";
import type { Facts } from "../facts.js";
import { checkInput, type Input, isBlob } from "../input.js";
import type { Inspection } from "../inspection.js";
import type { OptimizeOptions } from "../optimize.js";
import { rejectUnknownOptions } from "../options.js";
import type { Policy, SourceMapInput } from "../policy.js";
import type { Result, Translated } from "../report.js";
import { type Job, WorkerSlot } from "./worker-slot.js";

export interface OptimizerOptions {
  /** The timeout of a job in milliseconds, measured from its start. The default is 120,000; `Infinity` disables it. */
  timeLimit?: number;
  /** The maximum memory of each worker's engine, in bytes. The default is 1 GiB, and the minimum is 16 MiB. */
  memoryLimit?: number;
  /** The maximum number of concurrent jobs, each in a separate worker. The default is 1. */
  workers?: number;
}

export interface JobOptions extends OptimizeOptions {
  /** Cancels the job, whether it is queued or running. */
  signal?: AbortSignal;
  /** Transfers the input's buffer to the worker instead of copying it, which detaches the buffer. */
  transfer?: boolean;
  /** Overrides the optimizer's `timeLimit` for this job, in milliseconds. */
  timeLimit?: number;
}

export interface Optimizer {
  /** Runs `optimize` in a worker. Jobs start in call order, and a failure does not affect other jobs. */
  optimize<Map extends SourceMapInput = undefined>(
    input: Input,
    policy?: Policy<Map>,
    options?: JobOptions,
  ): Promise<Result<Map>>;
  /** Runs `translate` in a worker. */
  translate(input: Input, policy?: Policy, options?: JobOptions): Promise<Translated>;
  /** Runs `inspect` in a worker. */
  inspect(input: Input, options?: JobOptions): Promise<Inspection>;
  /** Runs `readFacts` in a worker. */
  readFacts(input: Input, options?: JobOptions): Promise<Facts | null>;
  /** Runs `writeFacts` in a worker. */
  writeFacts(input: Input, facts: Facts | null, options?: JobOptions): Promise<Uint8Array<ArrayBuffer>>;
  /** Terminates the workers. Unfinished and subsequent jobs reject with the code `disposed`. */
  dispose(): void;
}

function checkMinimum(name: string, value: number, minimum: number): number {
  if (typeof value === "number" && value >= minimum) return value;
  throw new WhittleError({
    code: "usage",
    message: `${name} must be a number, ${minimum} or more; got ${String(value)}`,
  });
}

/**
 * Returns a copy of `input` that the caller cannot modify. With `transfer`, a view of an entire buffer is transferred
 * instead.
 */
function copyOrTransferInput(input: Input, transfer: boolean): ArrayBuffer | Blob {
  const view = checkInput(input);
  if (isBlob(view)) return view;
  const { buffer } = view;
  const isTransferable = transfer && buffer instanceof ArrayBuffer && view.length === buffer.byteLength;
  return isTransferable ? structuredClone(buffer, { transfer: [buffer] }) : view.slice().buffer;
}

function cloneArgument<Argument>(argument: Argument): Argument {
  try {
    return structuredClone(argument);
  } catch (cause) {
    throw new WhittleError(
      { code: "policy", message: `the policy is not structured-cloneable: ${getErrorMessage(cause)}` },
      { cause },
    );
  }
}

const createAbortedError = (cause: unknown) =>
  new WhittleError({ code: "aborted", message: "the job was cancelled" }, { cause });
const createDisposedError = () => new WhittleError({ code: "disposed", message: "the optimizer has been disposed" });

/** Runs jobs in workers, so that the calling thread is not blocked. Workers start on demand. */
export function createOptimizer(options: OptimizerOptions = {}): Optimizer {
  rejectUnknownOptions(options, ["timeLimit", "memoryLimit", "workers"]);
  const defaultTimeLimit = checkMinimum("timeLimit", options.timeLimit ?? 120_000, 1);
  const memoryLimit = checkMinimum("memoryLimit", options.memoryLimit ?? 2 ** 30, minMemoryBytes);
  const workers = checkMinimum("workers", options.workers ?? 1, 1);
  const slots: WorkerSlot[] = [];
  const queue = new Set<Job>();
  let isDisposed = false;

  const countRunningJobs = () => slots.filter((slot) => slot.job).length;

  function startQueuedJobs(): void {
    for (const job of queue) {
      if (slots.length < workers && slots.every((slot) => slot.job))
        slots.push(new WorkerSlot({ memoryLimit, countRunningJobs }, startQueuedJobs));
      const idleSlot = slots.find((slot) => !slot.job);
      if (!idleSlot) return;
      queue.delete(job);
      idleSlot.startJob(job);
    }
  }

  function cancelJob(job: Job, error: WhittleError): void {
    if (queue.delete(job)) job.reject(error);
    else slots.find((slot) => slot.job === job)?.stopJob(error);
  }

  async function submitJob<Name extends Operation>(
    operation: Name,
    input: Input,
    argument: ArgumentOf<Name>,
    jobOptions: JobOptions,
  ): Promise<ResultOf<Name>> {
    rejectUnknownOptions(jobOptions, ["onProgress", "signal", "transfer", "timeLimit"]);
    const { onProgress, signal, transfer = false } = jobOptions;
    const timeLimit = checkMinimum("timeLimit", jobOptions.timeLimit ?? defaultTimeLimit, 1);
    if (isDisposed) throw createDisposedError();
    if (signal?.aborted) throw createAbortedError(signal.reason);

    const task = { operation, argument: cloneArgument(argument), input: copyOrTransferInput(input, transfer) };
    let job: Job;
    const onAbort = () => cancelJob(job, createAbortedError(signal?.reason));
    try {
      return await new Promise<ResultOf<Name>>((resolve, reject) => {
        job = { task, timeLimit, onProgress, resolve, reject };
        signal?.addEventListener("abort", onAbort);
        queue.add(job);
        startQueuedJobs();
      });
    } finally {
      signal?.removeEventListener("abort", onAbort);
    }
  }

  return {
    optimize: <Map extends SourceMapInput>(input: Input, policy: Policy<Map> = {}, jobOptions: JobOptions = {}) =>
      submitJob("optimize", input, policy, jobOptions) as Promise<Result<Map>>,
    translate: (input: Input, policy: Policy = {}, jobOptions: JobOptions = {}) =>
      submitJob("translate", input, policy, jobOptions),
    inspect: (input: Input, jobOptions: JobOptions = {}) => submitJob("inspect", input, undefined, jobOptions),
    readFacts: (input: Input, jobOptions: JobOptions = {}) => submitJob("readFacts", input, undefined, jobOptions),
    writeFacts: (input: Input, facts: Facts | null, jobOptions: JobOptions = {}) =>
      submitJob("writeFacts", input, facts, jobOptions),
    dispose() {
      isDisposed = true;
      for (const job of queue) cancelJob(job, createDisposedError());
      for (const slot of slots) slot.stopJob(createDisposedError());
    },
  };
}
