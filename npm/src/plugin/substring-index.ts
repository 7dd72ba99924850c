// Finds many substrings in one pass over a text, in time that does not depend on their number.

/**
 * Maximum length of an anchor (an n-gram used as a hash key), in characters. At 12, collisions are rare even among
 * lists of hexadecimal bytes.
 */
const maxAnchorLength = 12;

interface Candidate<Value> {
  substring: string;
  /** The offset of the anchor in `substring`. */
  offset: number;
  value: Value;
}

/**
 * Samples the text once every `stride` characters. Each substring is indexed by an n-gram (`anchor`) at each of its
 * first `stride` offsets, so one sample of every occurrence is an anchor.
 */
export class SubstringIndex<Value> {
  readonly #candidatesByAnchor = new Map<string, Candidate<Value>[]>();
  readonly #anchorLength: number;
  readonly #stride: number;

  constructor(entries: [substring: string, value: Value][]) {
    const minLength = entries.reduce((min, [substring]) => Math.min(min, substring.length), 2 * maxAnchorLength);
    this.#anchorLength = Math.min(minLength, maxAnchorLength);
    this.#stride = minLength - this.#anchorLength + 1;
    for (const [substring, value] of entries) {
      for (let offset = 0; offset < this.#stride; offset++) {
        const anchor = substring.slice(offset, offset + this.#anchorLength);
        this.#candidatesByAnchor.getOrInsert(anchor, []).push({ substring, offset, value });
      }
    }
  }

  /** Returns the values of the substrings that occur in `text`. */
  findValues(text: string): Set<Value> {
    const values = new Set<Value>();
    for (let index = 0; index + this.#anchorLength <= text.length; index += this.#stride) {
      const candidates = this.#candidatesByAnchor.get(text.slice(index, index + this.#anchorLength));
      if (!candidates) continue;
      for (const { substring, offset, value } of candidates)
        if (index >= offset && text.startsWith(substring, index - offset)) values.add(value);
    }
    return values;
  }
}
