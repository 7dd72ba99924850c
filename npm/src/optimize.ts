import { operations } from "./engine/operations.js";
import { createContext } from "./engine/shared.js";
import type { Facts } from "./facts.js";
import { type Input, readInput } from "./input.js";
import type { Inspection } from "./inspection.js";
import type { Policy, SourceMapInput } from "./policy.js";
import type { Result, Translated } from "./report.js";

export interface OptimizeOptions {
  /** Called periodically with the completed fraction of the work, from 0 to 1. */
  onProgress?: (progress: number) => void;
}

/**
 * Optimizes a module or a component, and blocks the calling thread; `createOptimizer` uses a worker instead. `input` is
 * not modified. On failure, the promise rejects with a `WhittleError`.
 */
export async function optimize<Map extends SourceMapInput = undefined>(
  input: Input,
  policy: Policy<Map> = {},
  { onProgress }: OptimizeOptions = {},
): Promise<Result<Map>> {
  const bytes = await readInput(input);
  return (await operations.optimize(await createContext("optimize", policy, onProgress), bytes, policy)) as Result<Map>;
}

/** Optimizes a module and translates it to JavaScript, for hosts where WebAssembly is disabled. */
export async function translate(
  input: Input,
  policy: Policy = {},
  { onProgress }: OptimizeOptions = {},
): Promise<Translated> {
  const bytes = await readInput(input);
  return operations.translate(await createContext("translate", policy, onProgress), bytes, policy);
}

/**
 * Returns the features that a module or a component uses, the operations that `lower` would replace, and a size
 * profile.
 */
export async function inspect(input: Input): Promise<Inspection> {
  const bytes = await readInput(input);
  return operations.inspect(await createContext("inspect"), bytes);
}

/** A module's `compiler.facts` section as JSON, or null if it has none. */
export async function readFacts(input: Input): Promise<Facts | null> {
  const bytes = await readInput(input);
  return operations.readFacts(await createContext("readFacts"), bytes);
}

/** Returns `input` with its `compiler.facts` section replaced by `facts`, or removed if `facts` is null. */
export async function writeFacts(input: Input, facts: Facts | null): Promise<Uint8Array<ArrayBuffer>> {
  const bytes = await readInput(input);
  return operations.writeFacts(await createContext("writeFacts"), bytes, facts);
}
