// Computes the debug id, by which a crash reporter matches a source map to its module.
import { findCustomSection } from "../sections.js";

const uuidSize = 16;

/** Removes the length prefix of a `build_id` payload. Linkers write the prefix, but older tools omit it. */
const removeLengthPrefix = (payload: Uint8Array): Uint8Array =>
  payload.subarray(payload[0] === payload.length - 1 ? 1 : 0);

const formatHex = (bytes: Uint8Array): string =>
  Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");

function formatUuid(bytes: Uint8Array): string {
  const digits = formatHex(bytes.subarray(0, uuidSize)).padEnd(2 * uuidSize, "0");
  return digits.replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");
}

type IdFormatter = (payload: Uint8Array) => string;

/** The format that the debug id proposal specifies. */
const formatStandardId: IdFormatter = (payload) => formatUuid(removeLengthPrefix(payload));
/** Some Sentry tools include the length prefix in the id, and wasm-opt writes the whole id in hexadecimal. */
const idFormatters: IdFormatter[] = [formatStandardId, formatUuid, (payload) => formatHex(removeLengthPrefix(payload))];

/** Computes a version 8 UUID from four multiplicative hashes. Web Crypto is unavailable on pages served without TLS. */
function computeUuid(module: Uint8Array): string {
  const id = new DataView(new ArrayBuffer(uuidSize));
  for (const [lane, factor] of [0x9e3779b1, 0x85ebca77, 0xc2b2ae3d, 0x27d4eb2f].entries()) {
    let hash = factor;
    for (const byte of module) {
      hash = Math.imul(hash ^ byte, factor);
      hash ^= hash >>> 15;
    }
    id.setInt32(4 * lane, hash);
  }
  id.setUint8(6, 0x80 | (id.getUint8(6) & 0x0f));
  id.setUint8(8, 0x80 | (id.getUint8(8) & 0x3f));
  return formatUuid(new Uint8Array(id.buffer));
}

/** Returns the debug id of `output`: its `build_id`, in the format that `inputId` has for the `build_id` of `input`. */
export function computeDebugId(output: Uint8Array, input: Uint8Array, inputId: unknown): string {
  const [before, after] = [input, output].map((module) => findCustomSection(module, "build_id"));
  if (!before || !after) return computeUuid(output);
  const formatId = idFormatters.find((formatter) => formatter(before) === inputId) ?? formatStandardId;
  return formatId(after);
}
