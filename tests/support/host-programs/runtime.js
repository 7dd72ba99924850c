// runtime.js PACKAGE THREADS: runs the jobs on in.wasm in Deno or Bun, and prints their outcomes.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import threads from "node:worker_threads";
import { runJobs } from "./jobs.js";

/** One promise for each worker thread. A job does not wait for its worker threads, so it may finish before they start. */
const readyPromises = [];
threads.Worker = class extends threads.Worker {
  postMessage(request, ...rest) {
    // Only a worker thread is sent a memory. It posts "ready" after it has instantiated the engine on that memory.
    if (request.memory) {
      readyPromises.push(once(this, "message").finally(() => this.unref()));
      this.ref();
    }
    super.postMessage(request, ...rest);
  }
};

const [name, threadCount] = process.argv.slice(2);
const outcomes = await runJobs(await import(name), readFileSync("in.wasm"), Number(threadCount));
const workerThreadCount = (await Promise.all(readyPromises)).length;
console.log(JSON.stringify({ outcomes, workerThreadCount }));
