// Finds the entry of a binary section that contains a given byte.

export const sectionIds = {
  type: 1,
  import: 2,
  func: 3,
  table: 4,
  memory: 5,
  global: 6,
  export: 7,
  start: 8,
  elem: 9,
  data: 11,
  tag: 13,
} as const;

const endOpcode = 0x0b;
/** The number of bytes after the first byte of f32.const, f64.const and v128.const. */
const constantSizes = new Map([
  [0x43, 4],
  [0x44, 8],
  [0xfd, 17],
]);

/** Skips over valid constructs. Past the last byte it reads `endOpcode`, which terminates every loop. */
class EntryReader {
  readonly #bytes: Uint8Array;
  offset = 0;

  constructor(bytes: Uint8Array) {
    this.#bytes = bytes;
  }

  readLeb(): number {
    let value = 0;
    for (let scale = 1, byte = 0x80; byte >= 0x80; scale *= 0x80) {
      byte = this.#readByte();
      value += (byte & 0x7f) * scale;
    }
    return value;
  }

  skipEntry(sectionId: number): void {
    if (sectionId === sectionIds.type) this.#skipRecursionGroup();
    else if (sectionId === sectionIds.import) this.#skipImport();
    else if (sectionId === sectionIds.func) this.readLeb();
    else if (sectionId === sectionIds.table) this.#skipTable();
    else if (sectionId === sectionIds.memory) this.#skipLimits();
    else if (sectionId === sectionIds.global) this.#skipGlobal();
    else if (sectionId === sectionIds.export) this.#skipExport();
    else if (sectionId === sectionIds.elem) this.#skipElementSegment();
    else if (sectionId === sectionIds.data) this.#skipDataSegment();
    else this.#skipNumbers(2); // A tag's attribute and type
  }

  #readByte(): number {
    return this.#bytes[this.offset++] ?? endOpcode;
  }

  #acceptByte(...values: number[]): boolean {
    const isMatch = values.includes(this.#bytes[this.offset] ?? endOpcode);
    if (isMatch) this.offset++;
    return isMatch;
  }

  #skipNumbers(count: number): void {
    for (let index = 0; index < count; index++) this.readLeb();
  }

  #skipVector(skipItem: () => void): void {
    for (let remainingCount = this.readLeb(); remainingCount > 0; remainingCount--) skipItem();
  }

  #skipString(): void {
    const length = this.readLeb();
    this.offset += length;
  }

  #skipValueType(): void {
    this.#acceptByte(0x63, 0x64); // (ref null …), (ref …)
    this.readLeb();
  }

  /** Skips a value type and its mutability, as in a field or a global. */
  #skipFieldType(): void {
    this.#skipValueType();
    this.offset++;
  }

  #skipLimits(): void {
    const flags = this.#readByte();
    // The minimum, the maximum and the page size.
    this.#skipNumbers(1 + (flags & 1) + ((flags >> 3) & 1));
  }

  #skipConstantExpression(): void {
    for (let opcode = this.#readByte(); opcode !== endOpcode; opcode = this.#readByte()) {
      // global.get, i32.const, i64.const, ref.null, ref.func
      if ([0x23, 0x41, 0x42, 0xd0, 0xd2].includes(opcode)) this.readLeb();
      // struct.new, array.new and their variants
      else if (opcode === 0xfb) this.#skipNumbers({ 0: 1, 1: 1, 6: 1, 7: 1, 8: 2 }[this.readLeb()] ?? 0);
      else this.offset += constantSizes.get(opcode) ?? 0;
    }
  }

  #skipDefinedType(): void {
    if (this.#acceptByte(0x4f, 0x50)) this.#skipNumbers(this.readLeb()); // (sub final …), (sub …)
    const typeCode = this.#readByte();
    if (typeCode === 0x5e) this.#skipFieldType();
    else if (typeCode === 0x5f) this.#skipVector(() => this.#skipFieldType());
    else for (const _ of ["params", "results"]) this.#skipVector(() => this.#skipValueType());
  }

  #skipRecursionGroup(): void {
    if (this.#acceptByte(0x4e)) this.#skipVector(() => this.#skipDefinedType());
    else this.#skipDefinedType();
  }

  #skipImportType(): void {
    const kind = ["func", "table", "memory", "global", "tag"][this.#readByte()];
    if (kind === "table") this.#skipTable();
    else if (kind === "memory") this.#skipLimits();
    else if (kind === "global") this.#skipFieldType();
    else this.#skipNumbers(kind === "tag" ? 2 : 1);
  }

  /** Skips one import, or a compact group of them. */
  #skipImport(): void {
    this.#skipString();
    this.#skipString();
    if (this.#acceptByte(0x7f)) {
      this.#skipVector(() => {
        this.#skipString();
        this.#skipImportType();
      });
      return;
    }
    const hasSharedType = this.#acceptByte(0x7e);
    this.#skipImportType();
    if (hasSharedType) this.#skipVector(() => this.#skipString());
  }

  #skipTable(): void {
    const hasInitializer = this.#acceptByte(0x40);
    if (hasInitializer) this.offset++;
    this.#skipValueType();
    this.#skipLimits();
    if (hasInitializer) this.#skipConstantExpression();
  }

  #skipGlobal(): void {
    this.#skipFieldType();
    this.#skipConstantExpression();
  }

  #skipExport(): void {
    this.#skipString();
    this.#skipNumbers(2);
  }

  /** Skips a segment's flags, and the index and offset of an active segment. Returns the flags. */
  #readSegmentHeader(): number {
    const flags = this.readLeb();
    if ((flags & 3) === 2) this.readLeb();
    if ((flags & 1) === 0) this.#skipConstantExpression();
    return flags;
  }

  #skipElementSegment(): void {
    const flags = this.#readSegmentHeader();
    if (flags & 3) this.#skipValueType();
    this.#skipVector(() => (flags & 4 ? this.#skipConstantExpression() : this.readLeb()));
  }

  #skipDataSegment(): void {
    this.#readSegmentHeader();
    this.#skipString();
  }
}

/** Returns the number of complete entries in `prefix`, which is the valid start of a section's payload. */
export function countCompleteEntries(sectionId: number, prefix: Uint8Array): number {
  const reader = new EntryReader(prefix);
  reader.readLeb();
  for (let count = 0; ; count++) {
    reader.skipEntry(sectionId);
    if (reader.offset > prefix.length) return count;
  }
}
