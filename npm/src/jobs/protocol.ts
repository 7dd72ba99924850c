// The messages between an optimizer and its worker, which has one job at a time.
import type { CompiledEngine } from "../engine/module.js";
import type { ArgumentOf, Operation } from "../engine/operations.js";
import type { Failure } from "../errors.js";

export interface Task {
  operation: Operation;
  /** The input bytes. A typed array is avoided, because Deno iterates over its elements on receipt. */
  input: ArrayBuffer | Blob;
  argument: ArgumentOf<Operation>;
}

export interface Request extends Task {
  /** Compiled once on the parent thread, so that the worker fetches nothing. */
  compiled: CompiledEngine;
  memoryLimit: number;
  threads: number;
  /** Nonzero after the worker is terminated. Deno does not interrupt running code, so the job polls this flag. */
  isTerminated?: Int32Array<SharedArrayBuffer>;
}

export type Reply =
  { kind: "progress"; progress: number } | { kind: "result"; result: unknown } | { kind: "failure"; failure: Failure };
