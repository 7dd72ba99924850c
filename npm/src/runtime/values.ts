// Converts values and functions between JavaScript and translated code, where an i64 is two 32-bit parts.
import { recordHostError, toHostError } from "./errors.js";
import type { Signature, Type } from "./types.js";

/**
 * Registers for the second and later results of a multi-value function: `W` for integers, `R` for other types. The
 * limit is 1,000 results of two parts.
 */
export const W: Int32Array = new Int32Array(2000);
export const R: unknown[] = [];

/** A function with the calling convention of translated code. */
export interface Callable {
  (...parts: unknown[]): unknown;
  type: Signature;
  /** Set for a function with tail calls. It returns the pending tail call to the trampoline. */
  body?: (...parts: unknown[]) => unknown;
}
type Exported = (...values: unknown[]) => unknown;

export const attachType = (code: Exported, type: Signature): Callable =>
  Object.assign(code, { type, [type.key]: code });

const exportsByCallable = new WeakMap<Callable, Exported>();
export const callablesByExport: WeakMap<object, Callable> = new WeakMap();

function checkJavaScriptType(type: Type): void {
  if (type === "v128" || (typeof type !== "string" && type.heap === "exn"))
    throw new TypeError("a v128 or an exnref cannot be passed to or from JavaScript");
}

/** Appends the one or two parts of `value` to `parts`. */
export function toParts(value: unknown, type: Type, parts: unknown[] = []): unknown[] {
  if (type === "i32") parts.push((value as number) | 0);
  else if (type === "f64") parts.push(+(value as number));
  else if (type === "f32") parts.push(Math.fround(value as number));
  else if (type === "i64") {
    const bits = BigInt.asIntN(64, value as bigint);
    parts.push(Number(BigInt.asIntN(32, bits)), Number(bits >> 32n));
  } else {
    checkJavaScriptType(type);
    const { heap, isNullable } = type as Exclude<Type, string>;
    const reference = heap === "extern" || value === null ? value : callablesByExport.get(value as object);
    const isMatchingType = heap === "extern" || (heap === "func" ? reference : (reference as Callable)?.type === heap);
    if (reference === null ? !isNullable : !isMatchingType)
      throw new TypeError("the value is not a reference of the right type");
    parts.push(reference);
  }
  return parts;
}

export function fromParts(type: Type, part: unknown, high?: unknown): unknown {
  if (type === "i64") return (BigInt(high as number) << 32n) | BigInt((part as number) >>> 0);
  checkJavaScriptType(type);
  return typeof type === "string" || type.heap === "extern" || part === null ? part : exportFunction(part as Callable);
}

export function decodeValueList(types: Type[], getPart: (index: number, type: Type) => unknown): unknown[] {
  let index = 0;
  return types.map((type) => fromParts(type, getPart(index++, type), type === "i64" ? getPart(index++, type) : 0));
}

const isNumber = (type: Type): boolean => type === "i32" || type === "f32" || type === "f64";
const isInteger = (type: Type): boolean => type === "i32" || type === "i64";

/** Returns an allocation-free wrapper if `callable` has at most eight i32 parameters and at most one numeric result. */
function createFastWrapper(callable: Callable): Exported | undefined {
  const { params, results } = callable.type;
  const { length } = params;
  if (length > 8 || params.some((type) => type !== "i32") || results.length > 1 || !results.every(isNumber))
    return undefined;
  const coerceArgument = (index: number, value: unknown): number => (index < length ? (value as number) | 0 : 0);
  const callAndConvertErrors: Exported = (a, b, c, d, e, f, g, h) => {
    try {
      return callable(a, b, c, d, e, f, g, h);
    } catch (thrown) {
      throw toHostError(thrown);
    }
  };
  return (a, b, c, d, e, f, g, h) =>
    callAndConvertErrors(
      coerceArgument(0, a),
      coerceArgument(1, b),
      coerceArgument(2, c),
      coerceArgument(3, d),
      coerceArgument(4, e),
      coerceArgument(5, f),
      coerceArgument(6, g),
      coerceArgument(7, h),
    );
}

function createGenericWrapper(callable: Callable): Exported {
  const { params, results } = callable.type;
  return (...values) => {
    results.forEach(checkJavaScriptType);
    const parts: unknown[] = [];
    for (let i = 0; i < params.length; i++) toParts(values[i], params[i] as Type, parts);
    let first: unknown;
    try {
      first = callable(...parts);
    } catch (thrown) {
      throw toHostError(thrown);
    }
    if (results.length < 2) return results[0] && fromParts(results[0], first, W[0]);
    return decodeValueList(results, (index, type) => (index === 0 ? first : (isInteger(type) ? W : R)[index - 1]));
  };
}

export function exportFunction(callable: Callable): Exported {
  const cached = exportsByCallable.get(callable);
  if (cached) return cached;
  const exported = createFastWrapper(callable) ?? createGenericWrapper(callable);
  Object.defineProperty(exported, "length", { value: callable.type.params.length });
  exportsByCallable.set(callable, exported);
  callablesByExport.set(exported, callable);
  return exported;
}

function storeResults(returned: unknown, results: Type[]): unknown {
  const values = results.length > 1 ? [...(returned as Iterable<unknown>)] : [returned];
  if (values.length !== results.length) throw new TypeError(`the function must return ${results.length} values`);
  // A conversion may run code that overwrites the registers, so all conversions precede the stores.
  const lists = results.map((type, i) => toParts(values[i], type));
  let index = 0;
  for (const [i, parts] of lists.entries())
    for (const part of parts) if (index++ > 0) ((isInteger(results[i] as Type) ? W : R) as unknown[])[index - 2] = part;
  return lists[0]?.[0];
}

export function importFunction(host: Exported, type: Signature): Callable {
  const { params, results } = type;
  const takesNumbers = params.every(isNumber);
  const returnsInt32 = results.length === 1 && results[0] === "i32";
  const callable = (...parts: unknown[]): unknown => {
    // `createFastWrapper` always passes eight arguments.
    if (takesNumbers && parts.length > params.length) parts.length = params.length;
    try {
      if (!returnsInt32) results.forEach(checkJavaScriptType);
      const returned = host(...(takesNumbers ? parts : decodeValueList(params, (index) => parts[index])));
      return returnsInt32 ? (returned as number) | 0 : results.length > 0 ? storeResults(returned, results) : undefined;
    } catch (thrown) {
      throw recordHostError(thrown);
    }
  };
  return attachType(callable, type);
}
