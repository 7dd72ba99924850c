import createBinding, { type Binding, type BindingResult } from "#glue";
import { getErrorMessage, WhittleError } from "../errors.js";
import { createMemory, maxMemoryBytes } from "./memory.js";
import type { CompiledEngine } from "./module.js";
import { type WorkerThreadExports, WorkerThreadPool, type Workload } from "./thread-pool.js";

/** A WebAssembly memory never shrinks, so an instance whose memory exceeds this size is discarded after its job. */
const maxIdleMemoryBytes = 2 ** 27;
/**
 * Idle timeout of an instance with a large shared memory. Reuse matters, because garbage collectors ignore the size of
 * a shared memory and let discarded memories accumulate.
 */
const sharedMemoryIdleTimeoutMs = 3000;

interface Instance {
  compiled: CompiledEngine;
  binding: Binding;
  memory: WebAssembly.Memory;
  threadPool: WorkerThreadPool;
}

async function instantiateEngine(compiled: CompiledEngine, memoryLimit: number): Promise<Instance> {
  try {
    const memory = createMemory(memoryLimit, compiled.isShared);
    let exports: unknown;
    const binding = await new Promise<Binding>((resolve, reject) => {
      createBinding({
        wasmMemory: memory,
        instantiateWasm: (imports, receiveInstance) =>
          WebAssembly.instantiate(compiled.module, imports)
            .then((instance) => {
              exports = instance.exports;
              receiveInstance(instance);
            })
            .catch(reject),
      }).then(resolve, reject);
    });
    return {
      compiled,
      binding,
      memory,
      threadPool: new WorkerThreadPool(compiled, memory, exports as WorkerThreadExports),
    };
  } catch (cause) {
    throw new WhittleError(
      { code: "engine", message: `cannot start Whittle's engine: ${getErrorMessage(cause)}` },
      { cause },
    );
  }
}

/**
 * Serializes calls to the binding. Replaces the instance after a crash, or if its memory exceeds `maxIdleMemoryBytes`.
 */
export class Engine {
  readonly #memoryLimit: number;
  #idleInstance: Instance | undefined;
  #idleTimer: ReturnType<typeof setTimeout> | undefined;
  #lastCall: Promise<unknown> = Promise.resolve();

  constructor(memoryLimit = maxMemoryBytes) {
    this.#memoryLimit = Math.min(memoryLimit, maxMemoryBytes);
  }

  /** Calls `callback` with the binding of an instance of `compiled`. */
  enqueueCall<Value>(
    compiled: CompiledEngine,
    callback: (binding: Binding) => BindingResult<Value>,
    workload?: Workload,
  ): Promise<Value> {
    const call = this.#lastCall.then(() => this.#executeCall(compiled, callback, workload));
    this.#lastCall = call.then(ignoreResult, ignoreResult);
    return call;
  }

  async #acquireInstance(compiled: CompiledEngine): Promise<Instance> {
    clearTimeout(this.#idleTimer);
    if (this.#idleInstance?.compiled !== compiled) this.#discardIdleInstance();
    const idleInstance = this.#idleInstance;
    this.#idleInstance = undefined;
    return idleInstance ?? instantiateEngine(compiled, this.#memoryLimit);
  }

  #releaseInstance(instance: Instance, isReusable: boolean): void {
    this.#idleInstance = instance;
    const isLarge = instance.memory.buffer.byteLength > maxIdleMemoryBytes;
    if (!isReusable || (isLarge && !instance.compiled.isShared)) {
      this.#discardIdleInstance();
    } else if (isLarge) {
      this.#idleTimer = setTimeout(() => this.#discardIdleInstance(), sharedMemoryIdleTimeoutMs);
      this.#idleTimer.unref?.();
    }
  }

  #discardIdleInstance(): void {
    this.#idleInstance?.threadPool.terminate();
    this.#idleInstance = undefined;
  }

  async #executeCall<Value>(
    compiled: CompiledEngine,
    callback: (binding: Binding) => BindingResult<Value>,
    workload?: Workload,
  ): Promise<Value> {
    const instance = await this.#acquireInstance(compiled);
    if (workload) await instance.threadPool.startWorkers(workload);
    let result: BindingResult<Value> | undefined;
    try {
      result = callback(instance.binding);
    } catch (cause) {
      // Any other exception comes from the caller's progress callback.
      if (!(cause instanceof WebAssembly.RuntimeError)) throw cause;
      throw new WhittleError({ code: "internal", message: `Whittle's engine crashed: ${cause.message}` }, { cause });
    } finally {
      this.#releaseInstance(
        instance,
        !!result && result.error?.code !== "out-of-memory" && result.error?.code !== "internal",
      );
    }
    if (result.error?.code === "out-of-memory") {
      const message = `the job ran out of memory; the limit is ${this.#memoryLimit} bytes`;
      throw new WhittleError({ code: "out-of-memory", message });
    }
    if (result.error) throw new WhittleError(result.error);
    return result.value;
  }
}

function ignoreResult(): void {}
