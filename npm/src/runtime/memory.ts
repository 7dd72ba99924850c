// Linear memory for translated code. Operands are signed 32-bit integers that are interpreted as unsigned.
import { checkRange } from "./errors.js";

/** The order must match `kElementTypes` in core/translate/check_groups.h. */
const typedArrayClasses = {
  Int32: Int32Array,
  Uint8: Uint8Array,
  Uint16: Uint16Array,
  Int8: Int8Array,
  Int16: Int16Array,
  Float64: Float64Array,
  Float32: Float32Array,
};
type Element = keyof typeof typedArrayClasses;
type Views = [DataView, ...ArrayBufferView[]];

/** Maximum byte count for which a loop is faster than the built-in `fill` or `copyWithin`. */
const maxLoopBytes = 16;

/** Detaches `buffer`. Safari 16 to 17.3 has Lockdown Mode, which disables WebAssembly, but lacks `transfer`. */
function detachBuffer(buffer: ArrayBuffer & { transfer?(length: number): unknown }): void {
  if (buffer.transfer) buffer.transfer(0);
  else structuredClone(buffer, { transfer: [buffer] });
}

export class MemoryState {
  /** The underlying buffer may be longer, with spare capacity for growth. */
  bytes!: Uint8Array<ArrayBuffer>;
  readonly maximum: number | null;
  readonly pageSize: number;
  #views!: Views;
  #isBufferExposed = false;
  /** Set by `toResizableBuffer`. The buffer then grows in place, and its length is always the memory's. */
  #isResizable = false;
  readonly #listeners: ((views: Views) => void)[] = [];

  constructor(pages: number, maximum: number | null, pageSize: number) {
    this.maximum = maximum;
    this.pageSize = pageSize;
    this.#setBuffer(new ArrayBuffer(pages * pageSize), pages * pageSize);
  }

  #setBuffer(buffer: ArrayBuffer, length: number): void {
    this.bytes = new Uint8Array(buffer, 0, length);
    const typedArrays = Object.values(typedArrayClasses).map(
      (TypedArray) => new TypedArray(buffer, 0, length / TypedArray.BYTES_PER_ELEMENT),
    );
    this.#views = [new DataView(buffer, 0, length), ...typedArrays];
    for (const listener of this.#listeners) listener(this.#views);
  }

  #copyToNewBuffer(capacity: number): ArrayBuffer {
    const copy = new Uint8Array(capacity);
    copy.set(this.bytes);
    return copy.buffer;
  }

  /**
   * Calls `listener` with the views now, and whenever they are replaced. Returns a load function and an array-like
   * proxy for each element type. Both are correct for any index, as core/translate/accesses.cpp requires.
   */
  watch(listener: (views: Views) => void): unknown[] {
    this.#listeners.push(listener);
    listener(this.#views);
    return (Object.keys(typedArrayClasses) as Element[]).flatMap((element) => {
      const [get, set, size] = [
        `get${element}` as const,
        `set${element}` as const,
        typedArrayClasses[element].BYTES_PER_ELEMENT,
      ];
      const getAddress = (index: number): number => index * size + (index < 0 ? 2 ** 32 : 0);
      const loadElement = (index: number): number => this.#views[0][get](getAddress(index), true);
      const storeElement = (_: object, index: string, value: number): boolean => {
        this.#views[0][set](getAddress(+index), value, true);
        return true;
      };
      return [loadElement, new Proxy({}, { get: (_, index: string) => loadElement(+index), set: storeElement })];
    });
  }

  /** Returns the buffer for the host, with a `byteLength` that equals the memory size. */
  getBuffer(): ArrayBuffer {
    const { length, buffer } = this.bytes;
    if (length < buffer.byteLength) this.#setBuffer(this.#copyToNewBuffer(length), length);
    this.#isBufferExposed = true;
    return this.bytes.buffer;
  }

  toResizableBuffer(): ArrayBuffer {
    if (this.#isResizable) return this.bytes.buffer;
    if (this.maximum === null) throw new TypeError("toResizableBuffer requires a memory with a maximum size");
    const buffer = new ArrayBuffer(this.bytes.length, { maxByteLength: this.maximum * this.pageSize });
    if (!buffer.resizable) throw new TypeError("toResizableBuffer requires a host with resizable ArrayBuffers");
    // The specification makes `resize` grow the memory. An own property is the only way to intercept the call.
    const resize = (byteLength: number): void => this.#resizeBuffer(buffer, byteLength);
    Object.defineProperty(buffer, "resize", { value: resize, writable: true, configurable: true });
    return this.#replaceBuffer(buffer);
  }

  toFixedLengthBuffer(): ArrayBuffer {
    return this.#isResizable ? this.#replaceBuffer(new ArrayBuffer(this.bytes.length)) : this.getBuffer();
  }

  /** Copies the contents to `buffer`, which is exposed to the host, and detaches the previous buffer. */
  #replaceBuffer(buffer: ArrayBuffer): ArrayBuffer {
    const previous = this.bytes;
    new Uint8Array(buffer).set(previous);
    this.#setBuffer(buffer, previous.length);
    detachBuffer(previous.buffer);
    this.#isResizable = buffer.resizable;
    this.#isBufferExposed = true;
    return buffer;
  }

  #resizeBuffer(buffer: ArrayBuffer, byteLength: number): void {
    if (buffer !== this.bytes.buffer) throw new TypeError("cannot resize a detached ArrayBuffer");
    const pageCount = ((Math.trunc(byteLength) || 0) - this.bytes.length) / this.pageSize;
    if (!Number.isInteger(pageCount) || pageCount < 0 || byteLength > buffer.maxByteLength || this.grow(pageCount) < 0)
      throw new RangeError(
        `resize(${byteLength}) must be a multiple of ${this.pageSize} from ${this.bytes.length} to ${buffer.maxByteLength}`,
      );
  }

  #growInPlace(length: number): boolean {
    const { buffer } = this.bytes;
    try {
      ArrayBuffer.prototype.resize.call(buffer, length);
    } catch {
      return false;
    }
    this.#setBuffer(buffer, length);
    return true;
  }

  size(): number {
    return (this.bytes.length / this.pageSize) | 0;
  }

  grow(delta: number): number {
    const oldPageCount = this.size();
    const length = this.bytes.length + (delta >>> 0) * this.pageSize;
    const maxBytes = Math.min((this.maximum ?? Infinity) * this.pageSize, 2 ** 32);
    if (length > maxBytes) return -1;
    if (this.#isResizable) return this.#growInPlace(length) ? oldPageCount : -1;
    const { buffer } = this.bytes;
    // A host that accessed the last buffer is likely to access the next buffer, which would discard any spare capacity.
    const capacity = this.#isBufferExposed ? length : Math.max(length, Math.min(2 * this.bytes.length, maxBytes));
    const grownBuffer =
      !this.#isBufferExposed && length <= buffer.byteLength ? buffer : this.#allocateBuffer(capacity, length);
    if (!grownBuffer) return -1;
    this.#setBuffer(grownBuffer, length);
    // Glue code detects growth by the old buffer being detached.
    if (this.#isBufferExposed) detachBuffer(buffer);
    this.#isBufferExposed = false;
    return oldPageCount;
  }

  /** Returns a copy of the memory with the first of `capacities` that can be allocated. */
  #allocateBuffer(...capacities: number[]): ArrayBuffer | undefined {
    for (const capacity of capacities) {
      try {
        return this.#copyToNewBuffer(capacity);
      } catch {}
    }
    return undefined;
  }

  fill(start: number, value: number, length: number): void {
    const { bytes } = this;
    checkRange(start, length, bytes.length, "memory");
    const end = (start >>> 0) + (length >>> 0);
    if (length >>> 0 > maxLoopBytes) bytes.fill(value, start >>> 0, end);
    else for (let offset = start >>> 0; offset < end; offset++) bytes[offset] = value;
  }

  copy(source: Uint8Array, to: number, from: number, length: number): void {
    const { bytes } = this;
    checkRange(to, length, bytes.length, "memory");
    checkRange(from, length, source.length, "memory");
    const target = to >>> 0;
    const start = from >>> 0;
    const end = start + (length >>> 0);
    if (source !== bytes) bytes.set(source.subarray(start, end), target);
    else if (length >>> 0 > maxLoopBytes || (start < target && target < end)) bytes.copyWithin(target, start, end);
    else for (let offset = 0; offset < length; offset++) bytes[target + offset] = bytes[start + offset] as number;
  }

  write(start: number, segment: Uint8Array): void {
    this.copy(segment, start, 0, segment.length);
  }
}
