// Query APIs: disassembly and data flow of one function, and the list of passes.
import { decodeJson } from "./engine/json.js";
import { createContext } from "./engine/shared.js";
import { WhittleError } from "./errors.js";
import { type Input, readInput } from "./input.js";
import type { Disassembly } from "./report.js";

export interface RuleDescription {
  /** The id that `policy.disable` accepts. */
  id: string;
  description: string;
}

export interface PassDescription extends RuleDescription {
  rules: RuleDescription[];
}

/** Instructions are identified by their byte offsets in the file, in ascending order. */
export interface DataFlow {
  /** A `local.get` is a read; a `local.set` or `local.tee` is a write. */
  kind: "read" | "write";
  local: number;
  /** For a read: its reaching definitions. */
  reachedBy: number[];
  /** Present if the local's initial value reaches the read. */
  onEntry?: "argument" | "zero";
  /** For a write: the reads that it reaches. For a read: the writes whose value depends on it. */
  feeds: number[];
  /** Whether the local has exactly one definition. The initial value counts as a definition if it is read. */
  hasOneDefinition: boolean;
}

function checkIndex(name: string, value: number): void {
  if (value >>> 0 !== value)
    throw new WhittleError({ code: "usage", message: `${name} must be an unsigned 32-bit integer; got ${value}` });
}

/** Returns the description of every pass and rule, by id. */
export async function listPasses(): Promise<PassDescription[]> {
  const { engine, compiled } = await createContext("listPasses");
  return decodeJson(await engine.enqueueCall(compiled, (binding) => binding.listPasses()));
}

/** Disassembles the function `functionIndex` of a core module. No other function is decoded. */
export async function disassemble(input: Input, functionIndex: number): Promise<Disassembly> {
  checkIndex("functionIndex", functionIndex);
  const bytes = await readInput(input);
  const { engine, compiled } = await createContext("disassemble");
  return decodeJson(await engine.enqueueCall(compiled, (binding) => binding.disassemble(bytes, functionIndex)));
}

/** Returns the def-use information of the local access at `offset`, which is one of the offsets from `disassemble`. */
export async function dataFlow(input: Input, functionIndex: number, offset: number): Promise<DataFlow> {
  checkIndex("functionIndex", functionIndex);
  checkIndex("offset", offset);
  const bytes = await readInput(input);
  const { engine, compiled } = await createContext("dataFlow");
  return decodeJson(await engine.enqueueCall(compiled, (binding) => binding.dataFlowAt(bytes, functionIndex, offset)));
}
