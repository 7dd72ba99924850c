// Entry point of a thread-pool worker, in browsers and in Node. It runs the engine on another instance's shared memory.
import type { WorkerThreadExports, WorkerThreadRequest } from "./engine/thread-pool.js";
import { getParentPort } from "./host.js";

const port = getParentPort<WorkerThreadRequest, "ready">();

function throwUnavailableImport(): never {
  throw new Error("a thread-pool worker cannot call a JavaScript import");
}

port.addMessageListener(({ module, memory, reservedAddress, threadIndex }) => {
  const imports: WebAssembly.Imports = {};
  for (const { module: moduleName, name, kind } of WebAssembly.Module.imports(module))
    imports[moduleName] = { ...imports[moduleName], [name]: kind === "memory" ? memory : throwUnavailableImport };
  // The clock for `timePasses` is the one import that a worker may call.
  imports.env = { ...imports.env, emscripten_get_now: () => performance.now() };
  const engine = new WebAssembly.Instance(module, imports).exports as unknown as WorkerThreadExports;
  engine._emscripten_stack_restore(reservedAddress);
  port.postMessage("ready");
  try {
    engine.runWorkerThread(reservedAddress, threadIndex);
  } catch {
    // The thread that owns the job reports the error.
    engine.reportWorkerCrash();
  }
});
