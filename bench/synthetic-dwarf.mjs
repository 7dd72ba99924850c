// Generates synthetic DWARF 4, with one compilation unit per function and one line per `BYTES_PER_LINE` bytes.

const BYTES_PER_LINE = 8;
const CODE_SECTION = 10;
/** DW_TAG_compile_unit (name, line program, address range) and its child DW_TAG_subprogram (name, address range). */
const ABBREVIATIONS = [
  [1, 0x11, 1, 0x03, 0x08, 0x10, 0x17, 0x11, 0x01, 0x12, 0x06, 0, 0],
  [2, 0x2e, 0, 0x03, 0x08, 0x11, 0x01, 0x12, 0x06, 0, 0, 0],
].flat();
/** Line program header fields: line_base is 0, line_range is 2 and opcode_base is 13. */
const LINE_PROGRAM_HEADER = [1, 1, 1, 0, 2, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const NEXT_LINE_OPCODE = 13 + 2 * BYTES_PER_LINE + 1;

/**
 * @param {number} value
 * @returns {number[]}
 */
export const encodeLeb128 = (value) => (value < 0x80 ? [value] : [0x80 | (value & 0x7f), ...encodeLeb128(value >>> 7)]);
/** @param {number} value */
const encodeUint32 = (value) => [0, 8, 16, 24].map((shift) => (value >>> shift) & 0xff);
/** @param {number[]} bytes */
const prefixLength = (bytes) => [...encodeUint32(bytes.length), ...bytes];
/** @param {string} text */
const encodeCString = (text) => [...Buffer.from(text), 0];

/**
 * @param {string} name
 * @param {number[]} payload
 */
function encodeCustomSection(name, payload) {
  const body = [name.length, ...Buffer.from(name), ...payload];
  return Buffer.from([0, ...encodeLeb128(body.length), ...body]);
}

/**
 * Returns the offset of the code section's payload in `module`, which DWARF addresses are relative to.
 * @param {Buffer} module
 */
function findCodeOffset(module) {
  for (let offset = 8; ;) {
    const id = module[offset++];
    let size = 0;
    for (let shift = 0, byte = 0x80; byte >= 0x80; shift += 7) {
      byte = module.readUInt8(offset++);
      size |= (byte & 0x7f) << shift;
    }
    if (id === CODE_SECTION) return offset;
    offset += size;
  }
}

/**
 * @param {Buffer} module
 * @param {import("../npm/src/inspection.js").FunctionSize[]} functions
 */
export function appendDwarf(module, functions) {
  const codeOffset = findCodeOffset(module);
  let programOffset = 0;
  const units = functions.map(({ index, offset, size }) => {
    const [start, file] = [encodeUint32(offset - codeOffset), encodeCString(`${index}.c`)];
    const stepCount = Math.floor((size - 1) / BYTES_PER_LINE);
    const rows = [
      0,
      5,
      2,
      ...start,
      1,
      ...Array(stepCount).fill(NEXT_LINE_OPCODE),
      2,
      size - stepCount * BYTES_PER_LINE,
      0,
      1,
      1,
    ];
    const program = prefixLength([4, 0, ...prefixLength([...LINE_PROGRAM_HEADER, 0, ...file, 0, 0, 0, 0]), ...rows]);
    const range = [...start, ...encodeUint32(size)];
    const entries = [
      1,
      ...file,
      ...encodeUint32(programOffset),
      ...range,
      2,
      ...encodeCString(`f${index}`),
      ...range,
      0,
    ];
    programOffset += program.length;
    return { program, info: prefixLength([4, 0, ...encodeUint32(0), 4, ...entries]) };
  });
  const [infos, programs] = [units.flatMap(({ info }) => info), units.flatMap(({ program }) => program)];
  const sections = [encodeCustomSection(".debug_abbrev", ABBREVIATIONS), encodeCustomSection(".debug_info", infos)];
  return Buffer.concat([module, ...sections, encodeCustomSection(".debug_line", programs)]);
}
