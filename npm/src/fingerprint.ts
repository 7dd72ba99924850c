/** Computes a non-cryptographic hash of `bytes`, by which the runtime looks up the module's translation. */
export function computeFingerprint(bytes: Uint8Array): string {
  let [first, second] = [1, 2];
  for (let index = 0; index < bytes.length; index++) {
    first = Math.imul(first ^ (bytes[index] as number), 0x01000193);
    second = Math.imul(second ^ (second >>> 15) ^ first, 0x9e3779b1);
  }
  return `${bytes.length}-${first >>> 0}-${second >>> 0}`;
}
