import { getCompiledEngine } from "../engine/module.js";
import { selectVariant } from "../engine/variants.js";
import { getErrorMessage, WhittleError } from "../errors.js";
import { isBlob } from "../input.js";
import type { Policy } from "../policy.js";
import type { Reply, Task } from "./protocol.js";
import { startThread, type Thread } from "./thread.js";

export interface Job {
  task: Task;
  timeLimit: number;
  onProgress?: (progress: number) => void;
  resolve(result: unknown): void;
  reject(error: unknown): void;
}

export interface WorkerSlotSettings {
  memoryLimit: number;
  /** Returns the number of running jobs, among which the available threads are divided. */
  countRunningJobs(): number;
}

/** `setTimeout` stores its delay as a signed 32-bit integer, and fires immediately for a larger delay. */
const maxTimerDelayMs = 2 ** 31 - 1;

/** Runs one job at a time in a worker. Running code cannot be interrupted, so stopping a job terminates the worker. */
export class WorkerSlot {
  job: Job | undefined;
  readonly #settings: WorkerSlotSettings;
  readonly #onIdle: () => void;
  #thread: Thread | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(settings: WorkerSlotSettings, onIdle: () => void) {
    this.#settings = settings;
    this.#onIdle = onIdle;
  }

  async startJob(job: Job): Promise<void> {
    this.job = job;
    const { task, timeLimit } = job;
    if (timeLimit <= maxTimerDelayMs) {
      const message = `the job exceeded its time limit of ${timeLimit} ms`;
      this.#timer = setTimeout(() => this.stopJob(new WhittleError({ code: "timeout", message })), timeLimit);
    }
    try {
      const compiled = await getCompiledEngine(selectVariant(task.operation, task.argument as Policy));
      if (this.job !== job) return;
      this.#thread ??= this.#startThread();
      this.#thread.setBusyState(true);
      const transfer = isBlob(task.input) ? [] : [task.input];
      const { memoryLimit, countRunningJobs } = this.#settings;
      const threads = Math.max(1, Math.floor(compiled.threads / countRunningJobs()));
      this.#thread.postRequest({ ...task, compiled, memoryLimit, threads }, transfer);
    } catch (error) {
      if (this.job === job)
        this.stopJob(error instanceof WhittleError ? error : createWorkerError(getErrorMessage(error)));
    }
  }

  /** Terminates the worker, and rejects its running job, if any, with `error`. */
  stopJob(error: unknown): void {
    // Deno emits the exit event synchronously in `terminate`, so `#thread` must be cleared first.
    const thread = this.#thread;
    this.#thread = undefined;
    thread?.terminate();
    this.#finishJob()?.reject(error);
  }

  #startThread(): Thread {
    // A terminated worker may still have pending events.
    const thread: Thread = startThread({
      onReply: (reply) => this.#thread === thread && this.#handleReply(reply),
      onCrash: (reason) => this.#thread === thread && this.stopJob(createWorkerError(reason)),
    });
    return thread;
  }

  #handleReply(reply: Reply): void {
    if (reply.kind === "result") this.#finishJob()?.resolve(reply.result);
    else if (reply.kind === "failure") this.#finishJob()?.reject(new WhittleError(reply.failure));
    else this.#reportProgress(reply.progress);
  }

  #reportProgress(progress: number): void {
    try {
      this.job?.onProgress?.(progress);
    } catch (error) {
      this.stopJob(error);
    }
  }

  #finishJob(): Job | undefined {
    const { job } = this;
    this.job = undefined;
    clearTimeout(this.#timer);
    this.#thread?.setBusyState(false);
    this.#onIdle();
    return job;
  }
}

function createWorkerError(reason: string): WhittleError {
  return new WhittleError({ code: "engine", message: `Whittle's worker failed: ${reason}` });
}
