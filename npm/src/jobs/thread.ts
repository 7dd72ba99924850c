// A common interface for Web Workers and Node's worker threads.
import { getPackagedEngineURL } from "../engine/module.js";
import { getWebWorkerURL } from "../engine/scripts.js";
import { describeLoadFailure, spawnNodeWorker, spawnWebWorker } from "../engine/spawn.js";
import { getErrorMessage, WhittleError } from "../errors.js";
import { node } from "../host.js";
import type { Reply, Request } from "./protocol.js";

export interface ThreadListener {
  onReply(reply: Reply): void;
  onCrash(reason: string): void;
}

export interface Thread {
  postRequest(request: Request, transfer: ArrayBuffer[]): void;
  /** In Node, sets whether the thread keeps the process alive. */
  setBusyState(isBusy: boolean): void;
  terminate(): void;
}

const unreadableReplyMessage = "its reply could not be read";

function startNodeThread(host: NodeJS.Process, listener: ThreadListener): Thread {
  const worker = spawnNodeWorker(host, new URL("worker.js", getPackagedEngineURL()).href);
  worker.on("message", listener.onReply);
  worker.on("messageerror", () => listener.onCrash(unreadableReplyMessage));
  worker.on("error", (error) => listener.onCrash(getErrorMessage(error)));
  worker.on("exit", (code) => listener.onCrash(`it exited with code ${code}`));
  const isTerminated = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));
  return {
    postRequest: (request, transfer) => worker.postMessage({ ...request, isTerminated }, transfer),
    setBusyState: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
    terminate() {
      Atomics.store(isTerminated, 0, 1);
      worker.terminate();
    },
  };
}

function startBrowserThread(listener: ThreadListener): Thread {
  const url = getWebWorkerURL();
  const worker = spawnWebWorker(url);
  worker.onmessage = (event) => listener.onReply(event.data);
  worker.onmessageerror = () => listener.onCrash(unreadableReplyMessage);
  worker.onerror = (event) => listener.onCrash(event.message || describeLoadFailure(url));
  return {
    postRequest: (request, transfer) => worker.postMessage(request, transfer),
    setBusyState: () => {},
    terminate: () => worker.terminate(),
  };
}

/** workerd's `node:worker_threads` is a non-functional stub, so workerd is detected by its documented user agent. */
function hasWorkers(): boolean {
  return node ? globalThis.navigator?.userAgent !== "Cloudflare-Workers" : "Worker" in globalThis;
}

export function startThread(listener: ThreadListener): Thread {
  if (!hasWorkers()) {
    const message = "createOptimizer needs workers, which cannot be started here; call optimize instead";
    throw new WhittleError({ code: "engine", message });
  }
  return node ? startNodeThread(node, listener) : startBrowserThread(listener);
}
