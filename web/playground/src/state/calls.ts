// Runs an export on each version of a module, and tracks the progress of those calls.
import { type ReadonlySignal, signal } from "@preact/signals";
import type { Remote } from "comlink";
import { getErrorMessage } from "../format";
import type { CallRequest, CallResult } from "../workers/call-export";
import { runWorkerJob } from "../workers/connect";
import { applyUpdate, createObservations, createTranscript, type Transcript } from "../workers/observer";
import type { ModuleVariant, Runner, RunnerMessage } from "../workers/runner";
import type { RunResult } from "./run";
import { getTranslation } from "./translation";

export type CallState = CallResult | ({ completion: "running" | "stopped" } & Transcript);

export interface Calls {
  input: ReadonlySignal<CallState>;
  output: ReadonlySignal<CallState>;
  translation?: ReadonlySignal<CallState>;
  /** Terminates the calls that are still running. */
  stop(): void;
}

/** Limits rendering while a module writes continuously. */
const renderIntervalMs = 100;

export const isFinished = (call: CallState): call is CallResult => "milliseconds" in call;

async function loadTranslatedVariant(runResult: RunResult): Promise<ModuleVariant> {
  const translation = await getTranslation(runResult);
  if ("unsupportedReason" in translation) throw new Error(translation.unsupportedReason);
  return { javascript: translation.file };
}

function startCall(
  variantPromise: ModuleVariant | Promise<ModuleVariant>,
  request: CallRequest,
  abortSignal: AbortSignal,
): ReadonlySignal<CallState> {
  const transcript = createTranscript();
  const state = signal<CallState>({ completion: "running", ...transcript });
  let isRenderScheduled = false;

  function setState(next: CallState): void {
    if (state.peek().completion === "running") state.value = next;
  }

  function onMessage({ data }: MessageEvent<RunnerMessage>): void {
    if (!data.update) return;
    applyUpdate(transcript, data.update);
    if (isRenderScheduled) return;
    isRenderScheduled = true;
    setTimeout(() => {
      isRenderScheduled = false;
      setState({ completion: "running", ...transcript });
    }, renderIntervalMs);
  }

  async function runCall(): Promise<CallResult> {
    const variant = await variantPromise;
    abortSignal.throwIfAborted();
    const worker = new Worker(new URL("../workers/runner.ts", import.meta.url), { type: "module" });
    worker.addEventListener("message", onMessage);
    return runWorkerJob(worker, abortSignal, (runner: Remote<Runner>) => runner.callExport(variant, request));
  }

  abortSignal.addEventListener("abort", () => setState({ completion: "stopped", ...transcript }));
  runCall().then(setState, (error: unknown) =>
    setState({
      completion: "failed",
      text: getErrorMessage(error),
      milliseconds: 0,
      ...transcript,
      ...createObservations(),
    }),
  );
  return state;
}

export function startCalls(runResult: RunResult, request: CallRequest, withJavaScript: boolean): Calls {
  const controller = new AbortController();
  return {
    input: startCall({ wasm: runResult.files.input }, request, controller.signal),
    output: startCall({ wasm: runResult.files.output }, request, controller.signal),
    translation: withJavaScript ? startCall(loadTranslatedVariant(runResult), request, controller.signal) : undefined,
    stop: () => controller.abort(),
  };
}
