// Tables, globals and tags for translated code. Operands are signed 32-bit integers that are interpreted as unsigned.
import { checkRange } from "./errors.js";
import type { Signature, Type } from "./types.js";

/** The maximum table length in the WebAssembly JavaScript API. */
const maxTableLength = 10_000_000;

export class TableState {
  readonly items: unknown[] = [];
  readonly maximum: number | null;
  readonly type: Type;

  constructor(length: number, maximum: number | null, type: Type) {
    this.maximum = maximum;
    this.type = type;
    if (this.grow(null, length) < 0)
      throw new RangeError(
        `table length ${length} exceeds the maximum of ${Math.min(maximum ?? maxTableLength, maxTableLength)}`,
      );
  }

  size(): number {
    return this.items.length;
  }

  get(index: number): unknown {
    checkRange(index, 1, this.items.length, "table");
    return this.items[index];
  }

  set(index: number, item: unknown): void {
    this.fill(index, item, 1);
  }

  grow(item: unknown, delta: number): number {
    const oldLength = this.items.length;
    if (oldLength + (delta >>> 0) > Math.min(this.maximum ?? maxTableLength, maxTableLength)) return -1;
    for (let i = 0; i < delta; i++) this.items.push(item);
    return oldLength;
  }

  fill(start: number, item: unknown, length: number): void {
    checkRange(start, length, this.items.length, "table");
    this.items.fill(item, start, start + length);
  }

  copy(source: unknown[], to: number, from: number, length: number): void {
    checkRange(to, length, this.items.length, "table");
    checkRange(from, length, source.length, "table");
    for (const [i, item] of source.slice(from, from + length).entries()) this.items[to + i] = item;
  }
}

export interface GlobalState {
  type: Type;
  isMutable: boolean;
  value: unknown;
  /** The high 32 bits of an i64. */
  high: unknown;
}

export interface TagState {
  type: Signature;
}
