// Exposes `run`, by which a test runs the jobs on in.wasm in a page.
import { runJobs } from "./jobs.js";

let workerThreadCount = 0;
globalThis.Worker = class extends Worker {
  constructor(...args) {
    super(...args);
    // Only a worker thread posts "ready", after it has instantiated the engine on the shared memory.
    this.addEventListener("message", ({ data }) => data === "ready" && workerThreadCount++);
  }
};

globalThis.run = async (url, threads) => {
  const input = await (await fetch("/in.wasm")).arrayBuffer();
  return { outcomes: await runJobs(await import(url), input, threads), workerThreadCount };
};
