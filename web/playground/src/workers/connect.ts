import { expose, type Remote, wrap } from "comlink";

const readyMessage = "ready";

/** Resolves when `worker` calls `exposeApi`. Rejects if its script fails to load, so that calls do not hang. */
export function connectWorker<Api>(worker: Worker): Promise<Remote<Api>> {
  return new Promise((resolve, reject) => {
    worker.addEventListener("message", () => resolve(wrap<Api>(worker)), { once: true });
    worker.addEventListener("error", (event) => reject(new Error(event.message ?? "a worker's script did not load")));
  });
}

export function exposeApi(api: object): void {
  expose(api);
  postMessage(readyMessage);
}

/** Runs `job` on `worker`, and terminates the worker on completion or when `abortSignal` fires. */
export async function runWorkerJob<Api, Value>(
  worker: Worker,
  abortSignal: AbortSignal,
  job: (api: Remote<Api>) => Promise<Value>,
): Promise<Value> {
  abortSignal.addEventListener("abort", () => worker.terminate());
  try {
    return await job(await connectWorker<Api>(worker));
  } finally {
    worker.terminate();
  }
}
