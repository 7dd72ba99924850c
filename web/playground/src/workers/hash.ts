// Non-cryptographic hashes, with which workers compare large values without transferring them.

/** FNV-1a, with a rotation so that high bits affect low bits. */
function mixHash(hash: number, word: number): number {
  const product = Math.imul(hash ^ word, 0x01000193);
  return (product << 13) | (product >>> 19);
}

/** Nonzero, because a zero word leaves a zero hash unchanged. */
export const initialHash = 0x811c9dc5;

export function hashWords(hash: number, words: Uint8Array | Int32Array): number {
  for (let index = 0; index < words.length; index++) hash = mixHash(hash, words[index] as number);
  return hash;
}

export function hashText(hash: number, text: string): number {
  for (let index = 0; index < text.length; index++) hash = mixHash(hash, text.charCodeAt(index));
  return hash;
}
