// Runtime support functions for translated code. core/translate/module_printer.cpp lists these names.
import { isCatchable, recordHostError, trap } from "./errors.js";
import type { MemoryState } from "./memory.js";
import { Exception, type ExceptionState, getState, getWrapper, hostTag } from "./objects.js";
import type { TagState } from "./state.js";
import type { Signature } from "./types.js";
import { attachType, type Callable, fromParts, toParts, W } from "./values.js";

export { trap } from "./errors.js";
export { R, W } from "./values.js";

/** Returns `value`, or traps if it is zero. */
export function divisor(value: number): number {
  if (value === 0) throw trap("divide by zero");
  return value;
}

export function divide(left: number, right: number): number {
  if (right === -1 && left === -0x80000000) throw trap("divide result unrepresentable");
  return (left / divisor(right)) | 0;
}

/**
 * Returns the high 32 bits of an unsigned product. The rounded product minus the exact low half is close to a multiple
 * of 2^32.
 */
export function highProduct(left: number, right: number): number {
  return (((left >>> 0) * (right >>> 0) - (Math.imul(left, right) >>> 0)) * 2 ** -32 + 0.5) | 0;
}

function returnInt64(value: bigint): number {
  const [low, high] = toParts(value, "i64") as [number, number];
  W[0] = high;
  return low;
}

export function truncate(value: number, minimum: number, limit: number): number {
  const integer = Math.trunc(value);
  if (!(integer >= minimum && integer < limit)) throw trap("float unrepresentable in integer range");
  return integer;
}

/** Converts `integer` to an i64: returns the low half, and stores the high half in `W[0]`. */
export function split(integer: number): number {
  W[0] = Math.floor(integer / 2 ** 32);
  return integer | 0;
}

/**
 * Converts an i64 to an f32. If it exceeds a double's precision, the low bits become a sticky bit, to avoid double
 * rounding.
 */
export function toSingle(low: number, high: number): number {
  const isLong = high >= 2 ** 21 || high < -(2 ** 21);
  return Math.fround(high * 2 ** 32 + ((isLong && low & 0xfff ? (low & ~0xfff) | 0x800 : low) >>> 0));
}

const words = new Int32Array(2);
const single = new Float32Array(words.buffer);
const double = new Float64Array(words.buffer);

export function bitsOfSingle(value: number): number {
  single[0] = value;
  return words[0] as number;
}

export function bitsOfDouble(value: number): number {
  double[0] = value;
  W[0] = words[1] as number;
  return words[0] as number;
}

export function singleOf(bits: number): number {
  words[0] = bits;
  return single[0] as number;
}

export function doubleOf(low: number, high: number): number {
  words[0] = low;
  words[1] = high;
  return double[0] as number;
}

export function replaceLane(word: number, vector: number[], low: number, high: number): number[] {
  return Object.assign([...vector], { [word]: low, [word + 1]: high });
}

/** Decodes `text` to bytes. It is the inverse of `formatBytes` in core/translate/text.h. */
export function decode(text: string): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(text.length);
  let length = 0;
  for (let index = 0; index < text.length; length++) {
    const code = text.charCodeAt(index++);
    if (code < 122) bytes[length] = code;
    else if (code < 126) bytes[length] = (code - 122) * 64 + text.charCodeAt(index++) - 61;
  }
  return bytes.slice(0, length);
}

export function notNull<Value>(reference: Value | null): Value {
  if (reference === null) throw trap("dereferencing a null pointer");
  return reference;
}

/** Attaches `type` to each of `functions`, for the signature check of indirect calls. */
export function giveType(type: Signature, functions: Callable[]): void {
  for (const callable of functions) attachType(callable, type);
}

/** Traps for an indirect call whose table lookup or signature check failed. */
export function miss(): never {
  throw trap("table index is out of bounds, null function or function signature mismatch");
}

/** The pending tail call, which a function returns to its trampoline. */
const pendingCall: { target?: Callable; parts: unknown[] } = { parts: [] };

/** Records a tail call of `target` with the arguments `parts`, for `trampoline` to execute. */
export function tail(target: Callable, parts: unknown[]): unknown {
  pendingCall.target = target;
  pendingCall.parts = parts;
  return pendingCall;
}

export function trampoline(body: NonNullable<Callable["body"]>): unknown {
  const runTrampoline = (...parts: unknown[]): unknown => {
    let result = body(...parts);
    while (result === pendingCall) {
      const target = pendingCall.target as Callable;
      result = (target.body ?? target)(...pendingCall.parts);
    }
    return result;
  };
  return Object.assign(runTrampoline, { body });
}

/** Returns the value to throw for an exception with `tag` and the payload `values`. */
export function raise(tag: TagState, values: unknown[]): unknown {
  if (tag === hostTag) return recordHostError(values[0]);
  const state: ExceptionState = { tag, values, thrown: undefined };
  state.thrown = getWrapper(state, Exception);
  return state.thrown;
}

/** Returns the exception state of `thrown`. Rethrows it if a module must not catch it. */
export function caught(thrown: unknown): ExceptionState {
  if (!isCatchable(thrown)) throw thrown;
  return thrown instanceof Exception ? getState(thrown, Exception) : { tag: hostTag, values: [thrown], thrown };
}

const atomicOperations: Record<string, (oldValue: bigint, operand: bigint) => bigint> = {
  add: (oldValue, operand) => oldValue + operand,
  sub: (oldValue, operand) => oldValue - operand,
  and: (oldValue, operand) => oldValue & operand,
  or: (oldValue, operand) => oldValue | operand,
  xor: (oldValue, operand) => oldValue ^ operand,
};

/** Executes the atomic instruction `name` on an unshared memory, where no other thread can interleave. */
export function atomic(memory: MemoryState, name: string, size: number, offset: number, ...parts: number[]): number {
  const [base = 0, ...rest] = parts;
  const address = (base >>> 0) + offset;
  if (address + size > memory.bytes.length) throw trap("memory access out of bounds");
  if (address % size !== 0) throw trap("operation does not support unaligned accesses");
  const [, operation = ""] = /\.([a-z]+)(\d*(_u)?)$/.exec(name) ?? [];
  if (operation === "wait") throw trap("cannot wait on a memory that is not shared");
  if (operation === "notify") return 0;

  const isLong = name.startsWith("i64");
  const getOperand = (index: number): bigint =>
    BigInt.asUintN(
      8 * size,
      fromParts("i64", rest[isLong ? 2 * index : index], isLong ? rest[2 * index + 1] : 0) as bigint,
    );
  const bytes = memory.bytes.subarray(address, address + size);
  const oldValue = bytes.reduceRight((value, byte) => (value << 8n) | BigInt(byte), 0n);
  let newValue = oldValue;
  if (operation === "cmpxchg") newValue = oldValue === getOperand(0) ? getOperand(1) : oldValue;
  else if (operation !== "load") newValue = atomicOperations[operation]?.(oldValue, getOperand(0)) ?? getOperand(0);
  for (let index = 0; index < size; index++) bytes[index] = Number(BigInt.asUintN(8, newValue >> BigInt(8 * index)));
  return returnInt64(oldValue);
}
