// Runs one version of a module. It has its own worker, because the call may not terminate.
import { type CallRequest, type CallResult, callExport } from "./call-export";
import { exposeApi } from "./connect";
import type { TranscriptUpdate } from "./observer";

export type ModuleVariant = { wasm: Blob } | { javascript: Blob };

/** Posted on the worker's own channel, which needs no event loop in the worker. Comlink ignores it. */
export interface RunnerMessage {
  update?: TranscriptUpdate;
}

/**
 * Imports the translation in `file`. Replaces the global `WebAssembly`, so that stubs and observer use the runtime's
 * classes.
 */
async function loadTranslation(file: Blob): Promise<BufferSource> {
  const runtime = await import("wasm-whittle/runtime");
  Object.assign(globalThis, { WebAssembly: runtime.WebAssembly });
  const translation = await import(/* @vite-ignore */ URL.createObjectURL(file)).catch((cause: unknown) => {
    throw cause instanceof TypeError ? new Error("this page may not load a script from a blob: URL") : cause;
  });
  return translation.default;
}

const runner = {
  async callExport(variant: ModuleVariant, request: CallRequest): Promise<CallResult> {
    const source = "wasm" in variant ? await variant.wasm.arrayBuffer() : await loadTranslation(variant.javascript);
    return callExport(source, request, (update) => postMessage({ update } satisfies RunnerMessage));
  },
};

export type Runner = typeof runner;
exposeApi(runner);
