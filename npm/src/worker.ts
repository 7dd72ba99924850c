// Entry point of an optimizer's worker, in browsers and in Node.
import { Engine } from "./engine/engine.js";
import type { CompiledEngine } from "./engine/module.js";
import { operations } from "./engine/operations.js";
import { toFailure } from "./errors.js";
import { getParentPort } from "./host.js";
import { readInput } from "./input.js";
import type { Reply, Request } from "./jobs/protocol.js";

const port = getParentPort<Request, Reply>();
const minProgressStep = 0.005;
let engine: Engine | undefined;
let compiled: CompiledEngine | undefined;

function createProgressReporter({ isTerminated }: Request): (progress: number) => void {
  let lastProgress = 0;
  return (progress) => {
    if (isTerminated && Atomics.load(isTerminated, 0)) throw new Error("the worker has been terminated");
    if (progress < 1 && progress - lastProgress < minProgressStep) return;
    lastProgress = progress;
    port.postMessage({ kind: "progress", progress });
  };
}

port.addMessageListener(async (request) => {
  try {
    engine ??= new Engine(request.memoryLimit);
    // Each request has a new clone of `compiled`. Keeping the previous clone lets `engine` reuse its instance.
    if (compiled?.variant !== request.compiled.variant) compiled = request.compiled;
    const context = { engine, compiled, threads: request.threads, onProgress: createProgressReporter(request) };
    const operation = operations[request.operation];
    const result = await operation(context, await readInput(request.input), request.argument as never);
    port.postMessage({ kind: "result", result }, result && "bytes" in result ? [result.bytes.buffer] : []);
  } catch (error) {
    port.postMessage({ kind: "failure", failure: toFailure(error) });
  }
});
