import type { IndexMap, Lowering, SourceMap, SourceMapInput } from "./policy.js";

export interface Result<Map extends SourceMapInput = SourceMapInput> {
  bytes: Uint8Array<ArrayBuffer>;
  report: Report;
  /** Present if `policy.sourceMap` is set. */
  sourceMap: Map extends IndexMap ? SourceMap : Map;
  /** With `debugFileURL`: the module with its names and DWARF, for a debugger or a crash reporter. */
  debugFile?: Uint8Array<ArrayBuffer>;
  /** With `symbolMap`: a line `index:name` for each function of the output. */
  symbolMap?: string;
  /** Present if `policy.debugCopy` is set. */
  debugCopy?: DebugCopy;
}

export interface Translated {
  /** An ES module with no imports. Its default export is a translation, for `wasm-whittle/runtime`. */
  code: string;
  /** The report for the optimized and lowered module from which `code` was generated. */
  report: Report;
}

export interface DebugCopy {
  /** The output, followed by a name section with the labels that the report uses. */
  bytes: Uint8Array<ArrayBuffer>;
  /** One pair per instruction: its output offset, and its input offset or `0xffffffff`. */
  origins: Uint32Array;
  /** One pair per inlined call: its input offset, and the index of the enclosing inlined call or `0xffffffff`. */
  inlinedCalls: Uint32Array;
  /** For each instruction, the index of the innermost enclosing pair of `inlinedCalls`, or `0xffffffff`. */
  innermostCalls: Uint32Array;
  /**
   * One triple per further input instruction that an instruction replaces after a merge or an outlining: the index of
   * the instruction, the input offset, and the index of the innermost pair of `inlinedCalls` or `0xffffffff`.
   */
  mergedOrigins: Uint32Array;
}

/** The statistics and remarks of an optimization, as JSON. */
export interface Report {
  inputSize: number;
  outputSize: number;
  /** The proposals that the input uses. */
  features: string[];
  /** Every pass, by id. */
  passes: PassReport[];
  /** The rewrites that were applied, by id. */
  rewrites: RewriteReport[];
  /** The operations that `lower` replaced. Operations that it could not replace are listed in `warnings`. */
  lowered: LoweredOperation[];
  /** In a full report of a core module: the input's functions by index, followed by the added functions. */
  functions?: FunctionReport[];
  /** With `trace`: the traced function in the input, and after each pass that changed it. */
  steps?: Step[];
  facts: FactsReport;
  /** In a full report: every cast and null check that constant folding did not remove. */
  guards?: GuardReport[];
  /** In a full report: the remaining calls of `policy.refCounts.retain`. */
  retains?: RetainReport[];
  /** The pass timings, unordered. Present if `policy.timePasses` is set. */
  timings?: PassTiming[];
  droppedSections: DroppedSection[];
  warnings: string[];
}

export interface PassTiming {
  /** The id of a pass, or the name of a phase or of a step that cannot be disabled. These names may change. */
  pass: string;
  /** For a function-level pass, the time summed over all threads. Otherwise, the elapsed time. */
  microseconds: number;
  runCount: number;
}

export interface PassReport {
  id: string;
  description: string;
  /** The number of rewrites that the pass applied. */
  count: number;
  /** Set only in a full report. For function-level passes, the total is exact and each pass's share is an estimate. */
  bytesSaved?: number;
}

export interface RewriteReport {
  id: string;
  pass: string;
  description: string;
  count: number;
  /** Set if the rewrite only rearranges locals, blocks or indices, and changes no computation. */
  bookkeeping?: true;
  /** The location of each occurrence, as a `RewriteSite`. Set only in a full report. */
  sites?: RewriteSite[];
}

export interface RewriteSite {
  /** The index in `report.functions`. For a function of the input, it equals the input index. */
  function?: number;
  /** The byte offset in the input. */
  offset?: number;
  before: string;
  after: string;
  /** The estimated size reduction in bytes, suitable for ranking rewrites. Omitted if it is 0. */
  bytesSaved?: number;
  /** The inlined callee, or the function that replaces an outlined sequence or a merged function. */
  otherFunction?: number;
  /**
   * The offsets of the rest of an outlined sequence, or of the instruction whose value replaces the instruction at
   * `offset`.
   */
  otherOffsets?: number[];
  /** With `debugCopy`, for inlined code: the offsets of the calls that brought it into `function`, outermost first. */
  inlinedAt?: number[];
}

export interface LoweredOperation {
  /** The instruction's mnemonic in the text format. */
  operation: string;
  /** The value of `policy.lower` that replaces `operation`. */
  lowering: Lowering;
  count: number;
  /** Why JavaScript or an older engine does not support the operation. */
  reason: string;
  replacement: string;
  /** The size increase before optimization. A helper function is attributed to the first operation that requires it. */
  bytes: number;
  /** The location of each occurrence, as a `RewriteSite`. Set only in a full report. */
  sites?: RewriteSite[];
}

/** Other functions are identified by their index in `report.functions`. */
export interface FunctionReport {
  /** The name from the name section, or else the import or export name. */
  name?: string;
  /** The unique identifier, without the `$`, by which the report's messages and listings refer to the function. */
  label: string;
  /** A merged function whose identity is observable remains in the output as a thunk. */
  fate: "kept" | "inlined" | "merged" | "removed" | "added";
  imported?: true;
  /** The byte offset of the function body in the input. */
  inputOffset?: number;
  inputSize: number;
  /** The function index in the output. Absent if the output does not contain the function. */
  outputIndex?: number;
  outputSize: number;
  mergedInto?: number;
  /** The callers into which the function was inlined. */
  inlinedInto: number[];
}

/** One function in the text format, with one instruction per line. */
export interface Listing {
  lines: string[];
  /** For each line, the input offset of the originating instruction, or -1. */
  offsets: number[];
}

export interface Disassembly extends Listing {
  /** For each line, the index of the line that consumes its result, or -1. */
  users: number[];
}

export interface Step extends Listing {
  /** A pass id, `input`, `lower`, or `lift` for the conversion to SSA form and back without optimization. */
  pass: string;
}

// biome-ignore format: a list of words
export type FactFamily = "expression" | "relation" | "callTarget" | "allocation" | "access" | "arithmetic" | "effects"
  | "parameter" | "result" | "boundary" | "signature" | "population" | "field" | "global" | "table" | "world"
  | "inline" | "heat" | "goal" | "branch" | "loop" | "likelyCallee" | "likelyType";

/** The first four reasons reject the whole section, and the other reasons reject a single fact. */
// biome-ignore format: a list of words
export type RejectionReason = "unknown-version" | "malformed" | "repeated-section" | "index-out-of-range"
  | "stale-site" | "wrong-instruction" | "wrong-type" | "invalid-value" | "contradiction";

/** Usage statistics of the module's facts and hints. `seen`, `applied` and `rejected` omit counts of zero. */
export interface FactsReport {
  seen: { [Family in FactFamily]?: number };
  /** By rewrite id, the number of rewrites that a fact or a hint enabled. */
  applied: Record<string, number>;
  rejected: { [Reason in RejectionReason]?: number };
  /** The first 100 rejections, with their locations in the input. */
  rejections: { reason: RejectionReason; message: string; function?: number; offset?: number }[];
  /** Counts of valid facts that the policy does not allow. `facts: "trust"` allows the assertions. */
  blocked: { assertions: number; hints: number };
  /** The number of valid, allowed facts that contributed to a rewrite. */
  used: number;
  /** The number of valid, allowed facts that contributed to no rewrite. */
  useless: number;
}

export interface GuardReport {
  /** The input index of the function that contains the guard after optimization. */
  function?: number;
  offset?: number;
  /** The result type of the guard. */
  checked: string;
  /** The most general type that satisfies all uses of the result. */
  needed: string;
  outcome: "kept" | "relaxed" | "removed";
  /** The use that requires the most specific type. */
  use?: string;
  useOffset?: number;
  /** The reason why the guard was kept. Absent for any other `outcome`. */
  reason?: string;
  /** The outcome with `trapsNeverHappen`, if that differs from `outcome`. */
  ifTrapsNeverHappen?: "relaxed" | "removed";
}

export interface RetainReport {
  function?: number;
  offset?: number;
  call: string;
  /** The reason why `call` was not eliminated together with a matching release. */
  reason: string;
  /** The instruction that `reason` refers to, if any. */
  obstacle?: string;
  obstacleOffset?: number;
}

export interface DroppedSection {
  name: string;
  size: number;
  reason: string;
}
