// Reruns the optimizer whenever the input or the policy changes.
import { batch, effect, signal } from "@preact/signals";
import { proxy, type Remote } from "comlink";
import { initialize, type Policy } from "wasm-whittle";
import engineURL from "wasm-whittle/whittle-full.wasm?url";
import type { Failure } from "../failure";
import { getErrorMessage } from "../format";
import type { Input } from "../input";
import { connectWorker } from "../workers/connect";
import type { Session, Summary } from "../workers/session";
import { assembleText, locateFailure } from "./assembly";
import { coreModule, effectivePolicy, input } from "./input";

/** A completed run. Its worker retains the report, which can be several times the module's size, and serves queries. */
export interface RunResult extends Summary {
  /** Unique for each run. */
  key: number;
  /** The input id combined with the requested core module index. */
  inputKey: string;
  name: string;
  policy: Policy;
  session: Remote<Session>;
  /** Terminates the worker. */
  closeSession(): void;
  /** Aborted by `close`, to cancel jobs that depend on this result. */
  closedSignal: AbortSignal;
}

export type Status =
  | { kind: "running"; progress: number }
  | { kind: "done" | "cancelled" | "awaiting" }
  | { kind: "failed"; failure: Failure };

export const status = signal<Status>({ kind: "running", progress: 0 });
/** The latest result. During a run, it is the previous result for the same input, displayed as stale. */
export const runResult = signal<RunResult | undefined>(undefined);

/** Debounces consecutive keystrokes and clicks. */
const debounceDelayMs = 250;
const retryCount = signal(0);
let runController = new AbortController();
let runCount = 0;
let engine: Promise<WebAssembly.Module> | undefined;

/** Compiles the engine's full variant, which `inspect` needs, once. The main thread and all workers share the module. */
export function loadEngine(): Promise<WebAssembly.Module> {
  const compileEngine = async () => {
    const response = await fetch(engineURL);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    const wasmModule = await WebAssembly.compile(await response.arrayBuffer());
    await initialize({ wasmModule });
    return wasmModule;
  };
  engine ??= compileEngine().catch((error: unknown) => {
    engine = undefined;
    throw new Error(`cannot load Whittle's engine: ${getErrorMessage(error)}`);
  });
  return engine;
}

function setRunState(next: Status, result?: RunResult): void {
  const previousResult = runResult.peek();
  batch(() => {
    status.value = next;
    runResult.value = result;
  });
  if (previousResult !== result) previousResult?.closeSession();
}

interface Job {
  source: Exclude<Input, { kind: "missing" }>;
  policy: Policy;
  coreModuleIndex: number | undefined;
  inputKey: string;
}

async function runJob(
  { source, policy, coreModuleIndex, inputKey }: Job,
  abortSignal: AbortSignal,
): Promise<RunResult | Failure> {
  const worker = new Worker(new URL("../workers/session.ts", import.meta.url), { type: "module" });
  const closeController = new AbortController();
  function closeSession(): void {
    worker.terminate();
    closeController.abort();
  }
  abortSignal.addEventListener("abort", closeSession);
  try {
    const filePromise = source.kind === "binary" ? source.readFile() : assembleText(source.text);
    const [session, module, file] = await Promise.all([connectWorker<Session>(worker), loadEngine(), filePromise]);
    const onProgress = (progress: number) => {
      if (!abortSignal.aborted && status.peek().kind === "running") status.value = { kind: "running", progress };
    };
    const summary =
      file instanceof Blob
        ? await session.optimizeFile(module, file, policy, coreModuleIndex, proxy(onProgress))
        : file;
    if (!("message" in summary))
      return {
        ...summary,
        key: ++runCount,
        inputKey,
        name: source.name,
        policy,
        session,
        closeSession,
        closedSignal: closeController.signal,
      };
    closeSession();
    return source.kind === "text" && file instanceof Blob ? await locateFailure(source.text, file, summary) : summary;
  } catch (error) {
    closeSession();
    return { message: getErrorMessage(error) };
  } finally {
    abortSignal.removeEventListener("abort", closeSession);
  }
}

export function runOnEveryChange(): void {
  effect(() => {
    const [source, policy, coreModuleIndex] = [input.value, effectivePolicy.value, coreModule.value, retryCount.value];
    if (source.kind === "missing") return setRunState({ kind: "awaiting" });
    runController = new AbortController();
    const { signal: abortSignal } = runController;
    const inputKey = `${source.id} ${coreModuleIndex}`;
    const previousResult = runResult.peek();
    setRunState({ kind: "running", progress: 0 }, previousResult?.inputKey === inputKey ? previousResult : undefined);
    const startRun = async () => {
      if (abortSignal.aborted) return;
      const result = await runJob({ source, policy, coreModuleIndex, inputKey }, abortSignal);
      if ("message" in result) return abortSignal.aborted || setRunState({ kind: "failed", failure: result });
      return abortSignal.aborted ? result.closeSession() : setRunState({ kind: "done" }, result);
    };
    setTimeout(startRun, engine ? debounceDelayMs : 0);
    return () => runController.abort();
  });
}

export function cancelRun(): void {
  runController.abort();
  setRunState({ kind: "cancelled" });
}

export function retryRun(): void {
  retryCount.value++;
}
