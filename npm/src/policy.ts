export type Level = "O0" | "O1" | "O2" | "O3" | "Os" | "Oz";

export type Lowering =
  | "js"
  | "sign-ext"
  | "nontrapping-fptoint"
  | "bulk-memory"
  | "simd"
  | "relaxed-simd"
  | "wide-arithmetic"
  | "multi-value"
  | "tail-call"
  | "extended-const"
  | "legacy-exceptions";

/** Each field is an export name, the `module.field` of an import, or a name from the name section. */
export interface RefCounts {
  retain: string;
  release: string;
  /** Called instead of `release` where the reference count cannot reach zero. */
  releaseShared?: string;
}

/** A version 3 source map. For WebAssembly it has one line, whose columns are offsets in the file. */
export interface SourceMap {
  version: number;
  sources: (string | null)[];
  mappings: string;
  names?: string[];
  file?: string;
  sourceRoot?: string;
  sourcesContent?: (string | null)[];
}

/** A source map that consists of sections, each of which starts at a column offset. */
export interface IndexMap {
  version: number;
  file?: string;
  sections: { offset: { line: number; column: number }; map: SourceMap }[];
}

/** A source map, its JSON text, or undefined. */
export type SourceMapInput = SourceMap | IndexMap | string | undefined;

/** The optimization goal, and the assumptions that the optimizer may make. Every field is optional. */
export interface Policy<Map extends SourceMapInput = SourceMapInput> {
  /**
   * `Os` (default): minimum compressed size without a slowdown. `Oz`: minimum file size. `O1`: fast, basic
   * optimization. `O2`, `O3`: execution speed. `O0`: only the transformations that other fields request.
   */
  level?: Level;
  /** What `Oz` outlines: only sequences where the call overhead is low (default), or all sequences that save bytes. */
  outline?: "cheap" | "all";
  /** How a `compiler.facts` section is used. The default is `"ignore"`. */
  facts?: "ignore" | "hints" | "trust";
  /** The lowerings to apply. Each replaces a class of operations in the module. */
  lower?: readonly Lowering[];
  /**
   * Engines and versions, in the syntax of esbuild, Vite or Browserslist: `"safari15"`, `"ios_saf 16"`,
   * `"baseline-widely-available"`. Unsupported features are lowered. The output loads in all of these engines, or the
   * job fails with the code `target`. An empty string is an error.
   */
  target?: string | readonly string[];
  /** Assume that no trap is reached. */
  trapsNeverHappen?: boolean;
  /** Assume that the host does not create, cast, read or write objects of the module's private GC types. */
  closedWorld?: boolean;
  /**
   * Assume that the stack pointer global follows the C ABI: a frame is accessed only through addresses computed from
   * its function's frame pointer, callees restore the pointer, and nothing depends on a frame's dead or uninitialized
   * bytes.
   */
  privateStack?: boolean;
  /** The module's reference-counting functions. */
  refCounts?: RefCounts;
  /**
   * The exports to keep, by name or by a pattern in which `*` matches any text. The other exports are removed, with the
   * code that becomes unreachable. By default all exports are kept.
   */
  keepExports?: readonly string[];
  /** The exports to drop, by name or pattern. */
  dropExports?: readonly string[];
  /** The functions that must not be inlined, by name or pattern. They keep their frames in stack traces. */
  noInline?: readonly string[];
  /** The debug information to preserve: none (default), names, or names and DWARF line and frame information. */
  debug?: "strip" | "names" | "lines";
  /** The URL of `result.debugFile`. The names and the DWARF are then written to that file instead of the module. */
  debugFileURL?: string;
  /** Requests `result.symbolMap`. For an input without a name section, pass the text of the input's symbol map. */
  symbolMap?: boolean | string;
  /** The names of custom sections to drop. */
  stripSections?: readonly string[];
  /**
   * The input's source map. `result.sourceMap` is then the output's source map, as an object or as JSON text like the
   * input's.
   */
  sourceMap?: Map;
  /** The URL of the output's source map, for the `sourceMappingURL` section. */
  sourceMapURL?: string;
  /** Repeat the optimization until the output size stops decreasing. */
  converge?: boolean;
  /** The ids of the passes and rules to disable. */
  disable?: readonly string[];
  /** `"summary"` (default) counts rewrites. `"full"` also records the location and text of each rewrite. */
  report?: "summary" | "full";
  /** The input index of a function whose code is recorded after each pass, in `report.steps`. */
  trace?: number;
  /** Measure the time of each pass, in `report.timings`. */
  timePasses?: boolean;
  /** Requests `result.debugCopy`: the output with names, and the input offset of each instruction. */
  debugCopy?: boolean;
}
