// The JSON form of a `compiler.facts` section. docs/facts.md specifies each field and how Whittle uses it. An omitted
// list is empty and an omitted flag is false, unless its comment documents it as unknown.

/** An integer, as a decimal string if a `number` cannot represent it exactly. */
export type Wide = number | string;

/** The names of the set bits. An unnamed bit, which invalidates the fact, is given by its index. */
export type Mask<Name extends string> = (Name | number)[];

/** `offset` counts from the function's first instruction, as if every LEB128 had its minimal encoding. */
export interface Site {
  function: number;
  offset: number;
}

export interface ValueSite extends Site {
  result: number;
}

export type Origin = {
  [Part in "module" | "declaration" | "body" | "expression" | "sourceOffset" | "specialization"]?: Wide;
};

export type Width = "i8" | "i16" | "i32" | "i64";
export type Heat = "cold" | "normal" | "hot";
export type Inline = "default" | "never" | "prefer" | "always";

/** A type's index, or an abstract heap type. */
// biome-ignore format: a list of words
export type Heap = number | "any" | "eq" | "struct" | "array" | "i31" | "func" | "extern" | "exn" | "cont" | "string"
  | "none" | "nofunc" | "noextern" | "noexn" | "nocont";

export type FloatClass = `${"+" | "-"}${"0" | "normal" | "subnormal" | "infinity"}` | "nan";
export type Use = "computation" | "control" | "address" | "callArgument" | "stored" | "returned" | "identity";
export type Escape = "return" | "call" | "global" | "memory" | "table" | "heap" | "throw" | "host";

// biome-ignore format: a list of words
export type May = "trap" | "throw" | "diverge" | "callUnknown" | "callHost" | "reenter" | "suspend" | "allocate"
  | "observeIdentity" | "beNondeterministic" | `${"read" | "write"}${"Globals" | "Memory" | "Tables" | "Heap"}`
  | "growMemory" | "growTables" | "synchronize" | "waitOrNotify" | "changeLocalState";

export interface V128 {
  low: Wide;
  high: Wide;
}

/** `bits` are unsigned: the i32 -1 is 4294967295. */
export type Constant =
  | { kind: "integer"; width: Width; bits: Wide }
  | { kind: "f32"; bits: number }
  | { kind: "f64"; bits: Wide }
  | { kind: "v128"; bits: V128 }
  | { kind: "null"; heap: Heap }
  | { kind: "func" | "immutableGlobal"; index: number };

export interface IntegerFact {
  width: Width;
  unsigned?: { min: Wide; max: Wide };
  signed?: { min: Wide; max: Wide };
  bits?: { knownZero: Wide; knownOne: Wide };
  nonzero?: boolean;
}

export interface ReferenceFact {
  nullness?: "alwaysNull" | "nonNull";
  type?: { kind: "exactly" | "subtypeOf"; heap: Heap } | { kind: "oneOf"; heaps: Heap[] };
  /** Sorted function indices. Unknown if omitted. */
  targets?: number[];
}

export interface ValueFact {
  /** Sorted. Unknown if omitted. */
  oneOf?: Constant[];
  integer?: IntegerFact;
  float?: { type: "f32" | "f64"; classes: Mask<FloatClass> };
  vector?: {
    bits?: { knownZero: V128; knownOne: V128 };
    splat?: Constant;
    shape?: "i8x16" | "i16x8" | "i32x4" | "i64x2" | "f32x4" | "f64x2";
  };
  reference?: ReferenceFact;
}

/** Each set is sorted, and is unknown if omitted. */
export type EffectsFact = { may: Mask<May> } & {
  [Set in `${"globals" | "memories" | "tables" | "types"}${"Read" | "Written"}` | "callees"]?: number[];
};

export interface Profile {
  count?: Wide;
  heat?: Heat;
}

export type Alias = { kind: "parameter" | "global"; index: number } | { kind: "site"; site: ValueSite };

export interface FunctionFacts {
  index: number;
  effects?: EffectsFact;
  parameters?: { index: number; value?: ValueFact; uses?: Mask<Use>; escapes?: Mask<Escape> }[];
  results?: {
    index: number;
    value?: ValueFact;
    provenance?: { kind: "fresh" } | { kind: "aliasOf"; aliases: Alias[] };
  }[];
  boundary?: { allCallsKnown?: boolean; addressTaken?: boolean; hostCallable?: boolean };
  profile?: Profile;
  inline?: Inline;
}

export interface SignatureFacts {
  type: number;
  parameters?: { index: number; value: ValueFact }[];
  results?: { index: number; value: ValueFact }[];
  allCallsKnown?: boolean;
}

export interface ElementFacts {
  view: { kind: "exactly" | "withSubtypes"; type: number };
  value?: ValueFact;
  writes?: { kind: "none" | "atInitialization" } | { kind: "only"; sites: Site[] };
}

export interface TypeFacts {
  index: number;
  population?: { kind: "empty" } | { kind: "oneOf"; heaps: Heap[] };
  fields?: (ElementFacts & { index: number; usage?: { neverRead?: boolean; neverWrittenAfterInit?: boolean } })[];
  element?: ElementFacts;
}

export interface Mutation {
  kind: "never" | "atInitialization" | "atRuntime";
  /** Unknown if omitted. */
  sites?: Site[];
}

export interface GlobalFacts {
  index: number;
  initial?: ValueFact;
  steady?: ValueFact;
  mutation?: Mutation;
}

export interface TableFacts {
  index: number;
  mutation?: Mutation;
  /** Unknown if omitted. */
  mayGrow?: boolean;
  default?: ReferenceFact;
  entries?: { slot: Wide; reference: ReferenceFact }[];
  complete?: boolean;
}

export type Operand =
  | { kind: "value"; of: "site"; site: ValueSite }
  | { kind: "value"; of: "parameter" | "result"; function: number; index: number }
  | { kind: "value"; of: "global"; index: number }
  | { kind: "constant"; constant: Constant };

export interface Relation {
  at: Site;
  left: Operand;
  kind: "eq" | "ne" | "lt_s" | "le_s" | "lt_u" | "le_u" | "sameRef" | "distinctRefs";
  right: Operand;
}

export interface AllocationFacts {
  site: ValueSite;
  kind: "struct" | "array" | "closure" | "box" | "other";
  type: number;
  escapes?: Mask<Escape>;
  identityUnobserved?: boolean;
  threadConfined?: boolean;
  length?: IntegerFact;
  fields?: { index: number; noLaterWrites?: boolean; value?: ValueFact }[];
  origin?: Origin;
}

type AtSites<Members> = ({ site: Site; origin?: Origin } & Members)[];

export interface BodyFacts {
  function: number;
  expressions?: { site: ValueSite; value: ValueFact; origin?: Origin }[];
  relations?: Relation[];
  calls?: AtSites<{ target?: number; profile?: Profile; inline?: Inline }>;
  branches?: AtSites<{ profile?: { taken: Wide; notTaken: Wide }; heat?: Heat }>;
  loops?: AtSites<{ profile?: { backEdges?: Wide; trips?: Wide }; heat?: Heat }>;
  allocations?: AllocationFacts[];
  accesses?: AtSites<{ inBounds?: boolean; alignLog2?: number }>;
  arithmetic?: AtSites<{ noSignedWrap?: boolean; noUnsignedWrap?: boolean; exactDivision?: boolean }>;
}

export type HintTarget = { kind: "function"; function: number } | ({ kind: "site" } & Site);

/** Probabilities and confidences range from 0 to 65,535. */
export type Hint =
  | { kind: "heat"; target: HintTarget; heat: Heat }
  | { kind: "inline"; target: HintTarget; inline: Inline }
  | { kind: "goal"; target: HintTarget; goal: "speed" | "balanced" | "size" }
  | { kind: "branch"; site: Site; probability: number }
  | { kind: "trips"; site: Site; trips: Wide }
  | { kind: "likelyCallee"; site: Site; function: number; confidence: number }
  | { kind: "likelyType"; site: ValueSite; heap: Heap; confidence: number };

export interface Facts {
  /** An array of bytes. */
  fingerprint?: number[];
  producer?: { name: string; version: string; build?: string };
  world?: { kind: "open" | "closedModule" | "closedProgram"; hostCallsExports?: boolean; hostMutatesExports?: boolean };
  functions?: FunctionFacts[];
  signatures?: SignatureFacts[];
  types?: TypeFacts[];
  globals?: GlobalFacts[];
  tables?: TableFacts[];
  bodies?: BodyFacts[];
  hints?: Hint[];
}
