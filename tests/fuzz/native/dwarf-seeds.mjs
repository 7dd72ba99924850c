// Seeds for dwarf.cpp: DWARF 4 and 5 for its only function, which spans addresses 2 to 122 and has an inlined call.
const encodeU16 = (value) => [value & 0xff, value >> 8];
const encodeU32 = (value) => [...encodeU16(value), 0, 0];
const encodeString = (string) => [...Buffer.from(string), 0];
const encodeUnit = (...parts) => [...encodeU32(parts.flat().length), ...parts.flat()];

const lineParameters = [1, 1, 1, 0xfb, 14, 13, 0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1];
const lineProgram = [0, 5, 2, ...encodeU32(2), 3, 9, 1, 5, 3, 0x4b, 0x91, 2, 107, 0, 1, 1];

function buildSections(version) {
  const is5 = version === 5;
  // The forms of a name, an address and a range list, which are indexed in DWARF 5.
  const [name, address, ranges] = is5 ? [0x25, 0x1b, 0x23] : [0x0e, 0x01, 0x17];
  const bases = is5 ? [0x72, 0x17, 0x73, 0x17, 0x74, 0x17] : [];
  const abbrev = [
    [1, 0x11, 1, 0x10, 0x17, 0x11, 0x01, 0x12, 0x06, ...bases, 0, 0],
    [2, 0x2e, 1, 0x03, name, 0x11, address, 0x12, 0x06, 0x3a, 0x0b, 0x3b, 0x0b, 0, 0],
    [3, 0x1d, 0, 0x31, 0x13, 0x55, ranges, 0x58, 0x0b, 0x59, 0x0b, 0, 0, 0],
  ];
  const header = is5 ? [5, 0, 1, 4, ...encodeU32(0)] : [4, 0, ...encodeU32(0), 4];
  const root = [1, ...[0, 2, 120, ...(is5 ? [8, 8, 12] : [])].flatMap(encodeU32)];
  const zero = is5 ? [0] : encodeU32(0);
  const subprogram = [2, ...zero, ...(is5 ? [0] : encodeU32(2)), ...encodeU32(120), 1, 9];
  const inlined = [3, ...encodeU32(4 + header.length + root.length), ...zero, 1, 11];
  const files = is5
    ? [1, 1, 0x1f, 1, ...encodeU32(0), 2, 1, 0x08, 2, 0x0f, 2, ...encodeString("a.c"), 0, ...encodeString("b.h"), 0]
    : [...encodeString("src"), 0, ...encodeString("a.c"), 1, 0, 0, 0];
  return [
    encodeUnit(header, root, subprogram, inlined, [0, 0]),
    abbrev.flat(),
    encodeUnit(is5 ? [5, 0, 4, 0] : [4, 0], encodeUnit(lineParameters, files), lineProgram),
    encodeString("main"),
    encodeString("src"),
    encodeUnit([5, 0, 0, 0], encodeU32(0)),
    encodeUnit([5, 0, 4, 0], encodeU32(2)),
    [10, 20, 30, 40, 0, 0].flatMap(encodeU32),
    encodeUnit([5, 0, 4, 0], encodeU32(1), encodeU32(4), [4, 10, 20, 3, 0, 5, 0]),
  ];
}

export const dwarfSeeds = [4, 5].map((version) =>
  Uint8Array.from(buildSections(version).flatMap((section) => [...encodeU16(section.length), ...section])),
);
