// The format of the code that core/translate generates, and its interface to the runtime.

/** A reference type is its heap type, as a name or a type index, and its nullability. */
export type EncodedType = "i32" | "i64" | "f32" | "f64" | "v128" | [heap: string | number, isNullable: boolean];

/** A function or a tag is described by its type index. */
export interface Descriptions {
  function: number;
  tag: number;
  table: [minimum: number, maximum: number | null, element: EncodedType];
  memory: [minimum: number, maximum: number | null, pageSize: number];
  global: [type: EncodedType, isMutable: boolean];
}
export type Kind = keyof Descriptions;
export type ExternalType = { [EntityKind in Kind]: [kind: EntityKind, description: Descriptions[EntityKind]] }[Kind];

export interface LinkContext {
  types: { key: symbol }[];
  values: unknown[];
  create(...externalType: ExternalType): unknown;
}

/** The default export of a translated module. Its fields are private to the runtime. */
export interface Translation {
  /** The version of this format. */
  whittle: 1;
  /** The fingerprint of the bytes that were translated. */
  source: string;
  types: [params: EncodedType[], results: EncodedType[]][];
  imports: [module: string, name: string, ...ExternalType][];
  exports: [name: string, kind: Kind][];
  customSections: [name: string, bytes: string][];
  /** Creates an instance, runs its start function, and returns its exports in order. */
  link(helpers: object, context: LinkContext): unknown[];
}
