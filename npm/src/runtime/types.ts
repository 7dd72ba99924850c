// Run-time types. Signatures are interned, so equal signatures are identical across modules.
import type { EncodedType, Translation } from "./translation.js";

export interface Reference {
  heap: string | Signature;
  isNullable: boolean;
}
export type Type = Exclude<EncodedType, unknown[]> | Reference;

export interface Signature {
  id: number;
  /**
   * A function of this type stores a reference to itself under this key, so that one lookup type-checks an indirect
   * call.
   */
  key: symbol;
  params: Type[];
  results: Type[];
}

const signatures = new Map<string, Signature>();

function getTypeKey(type: Type): string {
  if (typeof type === "string") return type;
  return `${typeof type.heap === "string" ? type.heap : type.heap.id}${type.isNullable ? "?" : "!"}`;
}

export function internSignature(params: Type[], results: Type[]): Signature {
  const key = `${params.map(getTypeKey)}>${results.map(getTypeKey)}`;
  if (!signatures.has(key)) signatures.set(key, { id: signatures.size, key: Symbol(key), params, results });
  return signatures.get(key) as Signature;
}

/** `type` can refer only to `decodedSignatures`, or to the signature that contains it. */
export function decodeType(type: EncodedType, decodedSignatures: Signature[]): Type {
  if (typeof type === "string") return type;
  const [heap, isNullable] = type;
  return { heap: typeof heap === "string" ? heap : (decodedSignatures[heap] ?? "self"), isNullable };
}

export function decodeSignatures({ types }: Translation): Signature[] {
  const decodedSignatures: Signature[] = [];
  const decodeTypes = (list: EncodedType[]): Type[] => list.map((type) => decodeType(type, decodedSignatures));
  for (const [params, results] of types)
    decodedSignatures.push(internSignature(decodeTypes(params), decodeTypes(results)));
  return decodedSignatures;
}

export const isSameType = (left: Type, right: Type): boolean => getTypeKey(left) === getTypeKey(right);

export function isSubtype(sub: Type, supertype: Type): boolean {
  if (typeof sub === "string" || typeof supertype === "string") return sub === supertype;
  const isHeapSubtype = sub.heap === supertype.heap || (supertype.heap === "func" && typeof sub.heap !== "string");
  return isHeapSubtype && (supertype.isNullable || !sub.isNullable);
}

/** Parses the JavaScript API's `name` for a value type. */
export function parseValueType(name: unknown): Type {
  const text = String(name);
  if (text === "i32" || text === "i64" || text === "f32" || text === "f64") return text;
  if (text === "externref" || text === "anyfunc")
    return { heap: text === "anyfunc" ? "func" : "extern", isNullable: true };
  throw new TypeError(`there is no value type ${text}`);
}
