// Types of the script that Emscripten generates from web/binding.cpp and web/full_variant.cpp.
import type { Failure } from "../errors.js";
import type { DebugCopy } from "../report.js";
import type { JsonBytes } from "./json.js";

/** The return type of every function of the binding. */
export type BindingResult<Value> = { value: Value; error?: undefined } | { error: Failure };

export interface Optimized {
  bytes: Uint8Array<ArrayBuffer>;
  /** Chunks of UTF-8, split at character boundaries. */
  report: JsonBytes[];
  /** `debugFile` and `symbolMap` are empty unless the policy requests them. */
  debugFile: Uint8Array<ArrayBuffer>;
  symbolMap: Uint8Array<ArrayBuffer>;
  debugCopy?: DebugCopy;
  /** `origins` and `alternatives` are present only with a source map. See `Optimization`. */
  origins: Uint32Array;
  alternatives: Uint32Array;
}

/** The small variant has only `optimize`. */
export interface Binding {
  optimize(bytes: Uint8Array, policy: unknown, onProgress: (progress: number) => void): BindingResult<Optimized>;
  disassemble(bytes: Uint8Array, functionIndex: number): BindingResult<JsonBytes>;
  dataFlowAt(bytes: Uint8Array, functionIndex: number, offset: number): BindingResult<JsonBytes>;
  translate(
    bytes: Uint8Array,
    policy: unknown,
    onProgress: (progress: number) => void,
  ): BindingResult<{ fields: JsonBytes; report: JsonBytes }>;
  listPasses(): BindingResult<JsonBytes>;
  inspect(bytes: Uint8Array): BindingResult<JsonBytes>;
  readFacts(bytes: Uint8Array): BindingResult<JsonBytes>;
  writeFacts(bytes: Uint8Array, facts: unknown): BindingResult<Uint8Array<ArrayBuffer>>;
}

export default function createBinding(options: {
  wasmMemory: WebAssembly.Memory;
  instantiateWasm(imports: WebAssembly.Imports, receiveInstance: (instance: WebAssembly.Instance) => void): void;
}): Promise<Binding>;
