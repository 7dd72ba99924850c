/** A seeded pseudorandom generator: a Weyl sequence with a 32-bit finalizer. */
export class Random {
  #state;

  constructor(seed) {
    this.#state = Math.imul(seed ^ 0x5bd1e995, 0x2c1b3c6d);
  }

  nextU32() {
    this.#state = (this.#state + 0x9e3779b9) | 0;
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return (mixed ^ (mixed >>> 16)) >>> 0;
  }

  nextU64() {
    return (BigInt(this.nextU32()) << 32n) | BigInt(this.nextU32());
  }

  nextIntegerBelow(limit) {
    return this.nextU32() % limit;
  }

  nextIntegerBetween(low, high) {
    return low + this.nextIntegerBelow(high - low + 1);
  }

  nextBoolean(probability) {
    return this.nextU32() < probability * 2 ** 32;
  }

  /** Returns a random element of `items`, or undefined if it is empty. */
  pickItem(items) {
    return items[this.nextIntegerBelow(items.length)];
  }

  /** Returns a random element of `items`, with probability proportional to its `weight`. */
  pickWeightedItem(items) {
    let rest = (this.nextU32() / 2 ** 32) * items.reduce((sum, item) => sum + item.weight, 0);
    for (const item of items) {
      rest -= item.weight;
      if (rest < 0) return item;
    }
    return items.at(-1);
  }

  pickSubset(items, probability) {
    return items.filter(() => this.nextBoolean(probability));
  }

  generateList(low, high, makeItem) {
    return Array.from({ length: this.nextIntegerBetween(low, high) }, (_, index) => makeItem(index));
  }
}
