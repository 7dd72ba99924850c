// The thread pool of an engine instance. Threads affect only speed, so a failure to start a thread is ignored.
import type { Worker as NodeWorker } from "node:worker_threads";
import { node } from "../host.js";
import type { CompiledEngine } from "./module.js";
import { spawnNodeWorker, spawnWebWorker } from "./spawn.js";

/** The exports of web/worker_threads.cpp. */
export interface WorkerThreadExports {
  forbidSleep(): void;
  reserveWorkerMemory(): number;
  _emscripten_stack_restore(pointer: number): void;
  runWorkerThread(reservedAddress: number, threadIndex: number): void;
  reportWorkerCrash(): void;
}

export interface WorkerThreadRequest {
  module: WebAssembly.Module;
  memory: WebAssembly.Memory;
  reservedAddress: number;
  threadIndex: number;
}

export interface Workload {
  codeSize: number;
  /** The maximum thread count. The default is `CompiledEngine.threads`. */
  threads?: number;
}

/** Minimum code size per worker thread. A smaller job finishes before the thread has started. */
const minCodeBytesPerThread = 120_000;

function computeWorkerCount(codeSize: number, threads: number): number {
  return Math.min(threads - 1, Math.floor(codeSize / minCodeBytesPerThread));
}

const prestartedWorkers: NodeWorker[] = [];

function startNodeWorker(host: NodeJS.Process, script: string): NodeWorker {
  // A worker thread has no output, and piping its streams to the process would dominate the time of this call.
  const worker = spawnNodeWorker(host, script, { stdout: true, stderr: true });
  worker.on("error", () => {}).unref();
  return worker;
}

/** Starts the worker threads for `codeSize` bytes of code, concurrently with the loading of the engine. */
export function prestartWorkerThreads(codeSize: number, threads: number, script: string): void {
  try {
    while (prestartedWorkers.length < computeWorkerCount(codeSize, threads))
      prestartedWorkers.push(startNodeWorker(process, script));
  } catch {
    // Node's permission model may forbid workers.
  }
}

export class WorkerThreadPool {
  readonly #compiled: CompiledEngine;
  readonly #memory: WebAssembly.Memory;
  readonly #exports: WorkerThreadExports;
  readonly #workers: { terminate(): unknown }[] = [];
  #requestedCount = 0;

  constructor(compiled: CompiledEngine, memory: WebAssembly.Memory, exports: WorkerThreadExports) {
    this.#compiled = compiled;
    this.#memory = memory;
    this.#exports = exports;
    if (!node && !("DedicatedWorkerGlobalScope" in globalThis)) exports.forbidSleep();
  }

  /** Grows the pool to the worker count for `codeSize` and `threads`. Later jobs reuse the workers. */
  async startWorkers({ codeSize, threads = this.#compiled.threads }: Workload): Promise<void> {
    const workerCount = computeWorkerCount(codeSize, threads);
    const startPromises: Promise<unknown>[] = [];
    while (this.#requestedCount < workerCount) startPromises.push(this.#startWorker(++this.#requestedCount));
    await Promise.allSettled(startPromises);
  }

  terminate(): void {
    for (const worker of this.#workers) worker.terminate();
  }

  async #startWorker(threadIndex: number): Promise<void> {
    const { module, threadScriptURL } = this.#compiled;
    if (!threadScriptURL) return;
    const request: WorkerThreadRequest = {
      module,
      memory: this.#memory,
      reservedAddress: this.#exports.reserveWorkerMemory(),
      threadIndex,
    };
    if (request.reservedAddress === 0) return;
    if (node) {
      const worker = prestartedWorkers.pop() ?? startNodeWorker(node, threadScriptURL);
      this.#workers.push(worker);
      worker.postMessage(request);
      return;
    }
    const worker = spawnWebWorker(threadScriptURL);
    this.#workers.push(worker);
    worker.postMessage(request);
    // A browser starts a worker only while the parent thread is idle.
    await new Promise((resolve) => {
      worker.onmessage = resolve;
      worker.onerror = (event) => resolve(event.preventDefault());
    });
  }
}
