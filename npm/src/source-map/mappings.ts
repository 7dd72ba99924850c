// Codec for the "mappings" of a single-line source map. A large module has millions of segments, and one array per
// segment, as in common codecs, would use more memory than the optimization.

/** The index of each field in a segment. A segment has 1, 4 or 5 fields; missing fields are NaN. */
export const field = { offset: 0, source: 1, line: 2, column: 3, name: 4 } as const;
export const segmentSize = 5;

/** A flat array with `segmentSize` fields per segment. */
export type Segments = Float64Array;

const digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
const digitValues = /* @__PURE__ */ Int8Array.from({ length: 128 }, (_, code) =>
  digits.indexOf(String.fromCharCode(code)),
);
const comma = 0x2c;
const bitsPerDigit = 5;
/** Set in every digit of a VLQ except the last. */
const continuationBit = 1 << bitsPerDigit;
/** The number of VLQ digits that encode 32 bits. */
const maxDigitCount = 7;

function countSegments(text: string): number {
  let count = 1;
  for (let index = text.indexOf(","); index >= 0; index = text.indexOf(",", index + 1))
    if (text[index - 1] !== ",") count++;
  return count;
}

function sortByOffset(segments: Segments): Segments {
  const starts = Uint32Array.from({ length: segments.length / segmentSize }, (_, index) => index * segmentSize);
  starts.sort((left, right) => (segments[left] as number) - (segments[right] as number) || left - right);
  const sorted = new Float64Array(segments.length);
  for (const [index, start] of starts.entries())
    sorted.set(segments.subarray(start, start + segmentSize), index * segmentSize);
  return sorted;
}

/**
 * Decodes `text`, which has only base64 digits and commas. Returns segments sorted by offset, or undefined if a segment
 * is malformed.
 */
export function decodeMappings(text: string): Segments | undefined {
  const segments = new Float64Array(countSegments(text) * segmentSize).fill(NaN);
  // Each number is a delta from the previous value of its field.
  const previousValues = new Float64Array(segmentSize);
  let [start, fieldCount, bits, length, isSorted] = [0, 0, 0, 0, true];
  for (let index = 0; index <= text.length; index++) {
    const code = index < text.length ? text.charCodeAt(index) : comma;
    if (code === comma) {
      if (length > 0 || fieldCount === 2 || fieldCount === 3) return undefined;
      if (fieldCount > 0) start += segmentSize;
      fieldCount = 0;
      continue;
    }
    if (length === maxDigitCount || fieldCount === segmentSize) return undefined;
    const digit = digitValues[code] as number;
    bits |= (digit & ~continuationBit) << (bitsPerDigit * length++);
    if (digit & continuationBit) continue;
    // The lowest bit is the sign, and negative zero encodes the minimum 32-bit integer.
    const difference = bits & 1 ? -(bits >>> 1 || 2 ** 31) : bits >>> 1;
    if (fieldCount === field.offset && difference < 0) isSorted = false;
    segments[start + fieldCount] = previousValues[fieldCount] = (previousValues[fieldCount] as number) + difference;
    fieldCount++;
    bits = length = 0;
  }
  const decodedSegments = segments.subarray(0, start);
  return isSorted ? decodedSegments : sortByOffset(decodedSegments);
}

/** Encodes segments incrementally, so that they need not be stored. */
export class MappingsWriter {
  readonly #previousValues = new Float64Array(segmentSize);
  #text = new Uint8Array(2 ** 12);
  #length = 0;

  addSegment(segment: Segments): void {
    if (this.#length > 0) this.#writeByte(comma);
    for (let index = 0; index < segmentSize && !Number.isNaN(segment[index]); index++) {
      const value = segment[index] as number;
      this.#writeVlq(value - (this.#previousValues[index] as number));
      this.#previousValues[index] = value;
    }
  }

  toString(): string {
    return new TextDecoder().decode(this.#text.subarray(0, this.#length));
  }

  #writeVlq(value: number): void {
    let bits = value < 0 ? (-value << 1) | 1 : value << 1;
    do {
      const digit = bits & (continuationBit - 1);
      bits >>>= bitsPerDigit;
      this.#writeByte(digits.charCodeAt(bits > 0 ? digit | continuationBit : digit));
    } while (bits > 0);
  }

  #writeByte(code: number): void {
    if (this.#length === this.#text.length) {
      const grownBuffer = new Uint8Array(2 * this.#length);
      grownBuffer.set(this.#text);
      this.#text = grownBuffer;
    }
    this.#text[this.#length++] = code;
  }
}
