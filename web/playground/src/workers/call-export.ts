// Instantiates a module with WASI and stubs, calls an export, and returns what the host observed.
import type { ImportDescription } from "wasm-whittle";
import { getErrorMessage } from "../format";
import { type Observations, Observer, type Transcript, type TranscriptUpdate } from "./observer";
import { createStubFunction, createStubs } from "./stubs";
import { type ProcessInput, WasiHost } from "./wasi";
import { isWasiImport } from "./wasi-imports";

export type Argument = number | bigint | null;

export interface CallRequest extends ProcessInput {
  imports: ImportDescription[];
  /** The export to call. */
  name: string;
  args: Argument[];
}

interface Completion {
  completion: "returned" | "exited" | "trapped" | "threw" | "failed";
  /** The formatted return values, the exit code, or the error message. */
  text: string;
}

export interface CallResult extends Completion, Observations, Transcript {
  /** Excludes instantiation and `_initialize`. */
  milliseconds: number;
}

function classifyError(error: unknown, observer: Observer): Completion {
  if (error instanceof WebAssembly.RuntimeError) return { completion: "trapped", text: error.message };
  if (error instanceof Error) return { completion: "failed", text: getErrorMessage(error) };
  observer.observations.hasOpaqueValue = true;
  return { completion: "threw", text: "an exception" };
}

export async function callExport(
  source: BufferSource,
  request: CallRequest,
  onUpdate: (update: TranscriptUpdate) => void,
): Promise<CallResult> {
  const { imports, name, args } = request;
  const observer = new Observer(onUpdate);
  let [stubs, exports]: [WebAssembly.Imports, WebAssembly.Exports] = [{}, {}];

  function getWasiMemory(): WebAssembly.Memory {
    const entry = imports.find(({ kind }) => kind === "memory");
    const memory = exports.memory ?? (entry && stubs[entry.module]?.[entry.name]);
    if (memory instanceof WebAssembly.Memory) return memory;
    throw new Error("WASI needs an imported memory or an export “memory”, which a start function cannot use");
  }
  const wasiHost = new WasiHost(request, getWasiMemory, (stream, bytes) => observer.recordWrite(stream, bytes));

  let start: number | undefined;
  let phase = "it could not start";
  let completion: Completion;
  try {
    stubs = createStubs(imports, (entry) => {
      const isWasi = isWasiImport(entry);
      const implementation = isWasi ? wasiHost.getFunction(entry) : createStubFunction(entry);
      return (...values) => {
        wasiHost.throwIfExited();
        observer.recordCall(`${entry.module}.${entry.name}`, values, isWasi);
        return implementation(...values);
      };
    });
    ({ exports } = (await WebAssembly.instantiate(source, stubs)).instance);
    phase = "_initialize did not return";
    if (name !== "_initialize" && typeof exports._initialize === "function") exports._initialize();
    start = performance.now();
    const value = (exports[name] as (...args: Argument[]) => unknown)(...args);
    // A WASI command that returns from `_start` has succeeded.
    if (name === "_start" && value === undefined && imports.some(isWasiImport)) wasiHost.exitCode ??= 0;
    completion = { completion: "returned", text: observer.formatValue(value) };
  } catch (error) {
    completion =
      start === undefined
        ? { completion: "failed", text: `${phase}: ${getErrorMessage(error)}` }
        : classifyError(error, observer);
  }
  const milliseconds = start === undefined ? 0 : performance.now() - start;
  if (wasiHost.exitCode !== undefined) completion = { completion: "exited", text: String(wasiHost.exitCode) };
  for (const entry of imports) observer.recordState(`${entry.module}.${entry.name}`, stubs[entry.module]?.[entry.name]);
  for (const [exportName, item] of Object.entries(exports)) observer.recordState(exportName, item);
  observer.observations.hashes.files = wasiHost.hashFiles();
  return { ...observer.transcript, ...observer.observations, ...completion, milliseconds };
}
