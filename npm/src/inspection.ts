import type { EngineFloors } from "./engines.js";
import type { LoweredOperation } from "./report.js";

/** The contents of a file, as JSON. For a component, it covers all core modules. */
export interface Inspection extends EngineFloors {
  size: number;
  /** The WebAssembly proposals that the file uses. */
  features: string[];
  /** `features` as an engine must support them: tags and `throw` alone count as `legacy-exceptions`. */
  neededFeatures: string[];
  /** Constructs that a translator such as wasm2js accepts after `lower: ["js"]`, but miscompiles. */
  javascriptCaveats: string[];
  /** The operations that the lowerings `js`, `sign-ext`, `nontrapping-fptoint` and `bulk-memory` would replace. */
  lowerable: LoweredOperation[];
  /** A message for each instruction that `lower` cannot replace. */
  notLowerable: string[];
  /** The features that remain after lowering and that a translator such as wasm2js does not support. */
  javascriptBlockers: string[];
  /** The core modules of a component, or else the whole file. */
  modules: { offset: number; size: number }[];
  /** The sections, in file order. */
  sections: SectionSize[];
  /** The defined functions, in file order. */
  functions: FunctionSize[];
  /** Imports of all kinds. `imports`, `exports` and `exportedFunctions` are empty for a component. */
  imports: ImportDescription[];
  exports: ExportSize[];
  exportedFunctions: ExportedFunction[];
}

export type ExternalKind = "function" | "table" | "memory" | "global" | "tag";

/** Types use the syntax of the text format. */
export interface Signature {
  params: string[];
  results: string[];
}

export interface Limits {
  address: "i32" | "i64";
  minimum: number;
  maximum?: number;
}

export type ImportDescription = { module: string; name: string } & (
  | ({ kind: "function" | "tag" } & Signature)
  | ({ kind: "table"; type: string } & Limits)
  | ({ kind: "memory"; shared: boolean } & Limits)
  | { kind: "global"; type: string; mutable: boolean }
);

export interface ExportSize {
  name: string;
  kind: ExternalKind;
  index: number;
  /** The bytes of this file that dropping the export removes: its entry, and everything that only it keeps alive. */
  retainedSize: number;
}

export interface ExportedFunction extends Signature {
  name: string;
}

export interface SectionSize {
  name: string;
  custom: boolean;
  offset: number;
  /** The size in bytes, including the section header. */
  size: number;
}

export interface FunctionSize {
  index: number;
  /** The name from the name section, or else the export name. */
  name?: string;
  offset: number;
  size: number;
  /** The bytes of this function in all sections, plus those of everything that is reachable only through it. */
  retainedSize: number;
  /** The index in `exports` of the only export that keeps the function alive, if no other root does. */
  retainedByExport?: number;
  /**
   * A shortest reference path from a root to a direct referrer of the function. Empty if the function is unreachable.
   */
  keptBy: Holder[];
}

/**
 * A node of a `keptBy` path. In a very long path, an `omitted` node replaces the middle nodes. `identifier` is the name
 * of a table, a global or a named segment in `disassemble`, such as `$table0`.
 */
export type Holder =
  | { kind: "export"; name: string }
  | { kind: "start" }
  | { kind: ExternalKind | "elem" | "data"; index: number; name?: string; identifier?: string }
  | { kind: "omitted"; count: number };
