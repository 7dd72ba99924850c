// Detects whether a script depends on the exact bytes of a module that it embeds as plain base64.
import { hash } from "node:crypto";
import { crc32 } from "node:zlib";
import { algorithms, type Contents, encodeDigests, searchForDigests } from "./digests.js";
import { SubstringIndex } from "./substring-index.js";

export interface SkipReason {
  reason: string;
  /** Whether `reason` is a heuristic, which `include` overrides. */
  isHeuristic: boolean;
}

/** Minimum length of a digest prefix, in hexadecimal digits. A shorter prefix would cause false positives. */
const minDigestLength = 8;

/** Returns a prefix of each digest of `contents`, and its CRC-32, in lower case. */
function encodeShortHashes(contents: Contents): string[] {
  const digests = algorithms.map((algorithm) => hash(algorithm, contents, "buffer"));
  const encoded = digests.flatMap((digest) => [digest.toString("hex"), digest.toString("base64")]);
  encoded.push(crc32(contents).toString(16).padStart(minDigestLength, "0"));
  return encoded.map((text) => text.slice(0, minDigestLength).toLowerCase());
}

/**
 * Maps each of `base64Modules` to the evidence that its script depends on its bytes, if any. `code` is the script
 * without the modules, and is searched once for all of them.
 */
export function findSkipReasons(code: string, base64Modules: string[]): Map<string, SkipReason | undefined> {
  const numerals = code.match(/(?<![\w$.])(0x[\da-f_]+|\d[\d_]*(\.\d+)?(e\d+)?)/gi) ?? [];
  const numbers = new Set(numerals.map((numeral) => Number(numeral.replaceAll("_", ""))));
  // The script may depend on the length or hash of either the decoded bytes or the base64 text.
  const modules = base64Modules.map((base64) => ({ base64, encodings: [Buffer.from(base64, "base64"), base64] }));
  const digests = new Map(modules.map(({ base64, encodings }) => [base64, encodings.flatMap(encodeDigests)]));
  const modulesWithDigest = searchForDigests(digests, [{ name: "script", contents: code }]);
  const shortHashes = modules.flatMap(({ base64, encodings }) =>
    encodings.flatMap(encodeShortHashes).map((text): [string, string] => [text, base64]),
  );
  const modulesWithShortHash = new SubstringIndex(shortHashes).findValues(code.toLowerCase());
  const referencesHashing = /\bsubtle\s*\.\s*digest\b|\bcreateHash\b|checksum|integrity/i.test(code);
  const referencesWebAssembly = /\bWebAssembly\b/.test(code);

  function findSkipReason(base64: string, encodings: Contents[]): SkipReason | undefined {
    if (encodings.some(({ length }) => numbers.has(length)))
      return { reason: "the script holds its length", isHeuristic: false };
    if (modulesWithDigest.has(base64)) return { reason: "the script holds a digest of it", isHeuristic: false };
    const checksums = encodings.map((encoding) => crc32(encoding));
    if (modulesWithShortHash.has(base64) || checksums.some((sum) => numbers.has(sum) || numbers.has(-(sum | 0))))
      return { reason: "the script holds a hash of it", isHeuristic: true };
    if (referencesHashing) return { reason: "the script may check a hash of it", isHeuristic: true };
    if (referencesWebAssembly) return undefined;
    return { reason: "another script uses it, and may rely on its length or hash", isHeuristic: true };
  }
  return new Map(modules.map(({ base64, encodings }) => [base64, findSkipReason(base64, encodings)]));
}
