// The API classes for memories, tables, globals, tags and exceptions. Each object wraps one internal state object.
import { MemoryState } from "./memory.js";
import { type GlobalState, TableState, type TagState } from "./state.js";
import { internSignature, parseValueType, type Type } from "./types.js";
import { decodeValueList, fromParts, toParts } from "./values.js";

const states = new WeakMap<object, object>();
const objects = new WeakMap<object, object>();

function bindState(object: object, state: object): void {
  states.set(object, state);
  objects.set(state, object);
}

export function getState<State>(object: unknown, apiClass: abstract new (...values: never[]) => object): State {
  const state = object instanceof apiClass && states.get(object);
  if (!state) throw new TypeError(`the value is not a WebAssembly.${apiClass.name}`);
  return state as State;
}

export function getWrapper<Class extends object>(state: object, apiClass: { prototype: Class }): Class {
  if (!objects.has(state)) bindState(Object.create(apiClass.prototype), state);
  return objects.get(state) as Class;
}

function toIndex(value: unknown): number {
  const number = Math.trunc(+(value as number));
  if (!(number >= 0 && number < 2 ** 32)) throw new TypeError(`${String(value)} is not a 32-bit index`);
  return number;
}

interface Limits {
  initial: number;
  maximum?: number;
  address?: string;
  shared?: boolean;
}

function parseLimits({ initial, maximum, address = "i32", shared }: Limits, maxSize: number): [number, number | null] {
  if (shared || address !== "i32")
    throw new TypeError(`the runtime requires shared: false and address: "i32"; got ${shared} and "${address}"`);
  const limits: [number, number | null] = [toIndex(initial), maximum === undefined ? null : toIndex(maximum)];
  if (limits[0] > (limits[1] ?? maxSize) || (limits[1] ?? 0) > maxSize)
    throw new RangeError(`expected initial <= maximum <= ${maxSize}; got ${initial} and ${maximum}`);
  return limits;
}

/** Returns the parts of `optionalValue[0]`, or of the default value of `type` if `optionalValue` is empty. */
function toPartsOrDefault(type: Type, optionalValue: unknown[]): unknown[] {
  if (optionalValue.length > 0) return toParts(optionalValue[0], type);
  return typeof type === "string" ? [0, 0] : toParts(type.heap === "extern" ? undefined : null, type);
}

function checkGrowResult(oldSize: number, delta: number): number {
  if (oldSize < 0) throw new RangeError(`grow(${delta}) exceeds the maximum size or the available memory`);
  return oldSize;
}

export class Memory {
  constructor(descriptor: Limits) {
    bindState(this, new MemoryState(...parseLimits(descriptor, 2 ** 16), 2 ** 16));
  }

  get buffer(): ArrayBuffer {
    return getState<MemoryState>(this, Memory).getBuffer();
  }

  grow(delta: number): number {
    return checkGrowResult(getState<MemoryState>(this, Memory).grow(toIndex(delta)), delta);
  }

  toFixedLengthBuffer(): ArrayBuffer {
    return getState<MemoryState>(this, Memory).toFixedLengthBuffer();
  }

  toResizableBuffer(): ArrayBuffer {
    return getState<MemoryState>(this, Memory).toResizableBuffer();
  }
}

function toTableIndex(table: TableState, index: number): number {
  const slot = toIndex(index);
  if (slot >= table.size())
    throw new RangeError(`index ${slot} is out of bounds for a table of length ${table.size()}`);
  return slot;
}

export class Table {
  constructor(descriptor: Limits & { element: string }, ...item: [unknown?]) {
    const type = parseValueType(descriptor.element);
    if (typeof type === "string") throw new TypeError(`element must be a reference type; got ${type}`);
    const optionalValue = item[0] === undefined ? [] : item;
    const state = new TableState(...parseLimits(descriptor, 2 ** 32), type);
    state.items.fill(toPartsOrDefault(type, optionalValue)[0]);
    bindState(this, state);
  }

  get length(): number {
    return getState<TableState>(this, Table).size();
  }

  get(index: number): unknown {
    const table = getState<TableState>(this, Table);
    return fromParts(table.type, table.items[toTableIndex(table, index)]);
  }

  set(index: number, ...item: [unknown?]): void {
    const table = getState<TableState>(this, Table);
    table.set(toTableIndex(table, index), toPartsOrDefault(table.type, item)[0]);
  }

  grow(delta: number, ...item: [unknown?]): number {
    const table = getState<TableState>(this, Table);
    return checkGrowResult(table.grow(toPartsOrDefault(table.type, item)[0], toIndex(delta)), delta);
  }
}

export class Global {
  constructor(descriptor: { value: string; mutable?: boolean }, initial?: unknown) {
    const type = parseValueType(descriptor.value);
    const [value, high] = toPartsOrDefault(type, initial === undefined ? [] : [initial]);
    bindState(this, { type, isMutable: !!descriptor.mutable, value, high });
  }

  get value(): unknown {
    const { type, value, high } = getState<GlobalState>(this, Global);
    return fromParts(type, value, high);
  }

  set value(value: unknown) {
    const global = getState<GlobalState>(this, Global);
    if (!global.isMutable) throw new TypeError("the global is immutable");
    [global.value, global.high] = toParts(value, global.type);
  }

  valueOf(): unknown {
    return this.value;
  }
}

export class Tag {
  constructor({ parameters }: { parameters: Iterable<string> }) {
    bindState(this, { type: internSignature([...parameters].map(parseValueType), []) });
  }
}

/** The tag of every value that JavaScript throws, other than an `Exception`. */
export const JSTag: Tag = new Tag({ parameters: ["externref"] });
export const hostTag: TagState = getState(JSTag, Tag);

/** The representation of an exception in a handler and in an `exnref`. */
export interface ExceptionState {
  tag: TagState;
  values: unknown[];
  thrown: unknown;
}

export class Exception {
  declare readonly stack?: string;

  constructor(tag: Tag, payload: Iterable<unknown>, options?: { traceStack?: boolean }) {
    const state = getState<TagState>(tag, Tag);
    if (Object(payload) !== payload) throw new TypeError("the payload must be a list of values");
    const payloadValues = [...payload];
    const { params } = state.type;
    if (state === hostTag || payloadValues.length !== params.length)
      throw new TypeError(
        `expected a tag other than JSTag, and a payload of ${params.length} values; got ${payloadValues.length}`,
      );
    bindState(this, { tag: state, values: params.flatMap((type, i) => toParts(payloadValues[i], type)), thrown: this });
    if (options?.traceStack) Object.defineProperty(this, "stack", { value: new Error().stack });
  }

  is(tag: Tag): boolean {
    return getState<ExceptionState>(this, Exception).tag === getState(tag, Tag);
  }

  getArg(tag: Tag, index: number): unknown {
    if (!this.is(tag)) throw new TypeError("tag is not the exception's tag");
    const { tag: tagState, values } = getState<ExceptionState>(this, Exception);
    const valueIndex = toIndex(index);
    if (valueIndex >= tagState.type.params.length)
      throw new RangeError(
        `index ${valueIndex} is out of bounds for a payload of ${tagState.type.params.length} values`,
      );
    return decodeValueList(tagState.type.params, (part) => values[part])[valueIndex];
  }
}
