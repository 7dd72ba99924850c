// Reads the origins of output instructions from a debug copy.
import type { DebugCopy } from "wasm-whittle";

/**
 * Identifies one copy of an input instruction: the offsets of the inlined calls that contain it, outermost first, and
 * then its own offset.
 */
export type OriginPath = number[];

const noIndex = 0xffffffff;

/** Returns the index of the first record whose first field is at least `key`. Each record has `stride` fields. */
function findLowerBound(records: Uint32Array, stride: number, key: number): number {
  let [low, high] = [0, records.length / stride];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((records[stride * middle] as number) < key) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** Returns the input offset of the output instruction at `outputOffset`, or -1. */
export function getOrigin({ origins }: DebugCopy, outputOffset: number): number {
  const index = findLowerBound(origins, 2, outputOffset);
  const origin = origins[2 * index] === outputOffset ? (origins[2 * index + 1] as number) : noIndex;
  return origin === noIndex ? -1 : origin;
}

/** Returns the path of the output instruction at `outputOffset`, then those that were merged or outlined into it. */
export function getOriginPaths(copy: DebugCopy, outputOffset: number): OriginPath[] {
  const { origins, inlinedCalls, innermostCalls, mergedOrigins } = copy;
  const index = findLowerBound(origins, 2, outputOffset);
  if (origins[2 * index] !== outputOffset) return [];
  const createPath = (offset: number, innermostCall: number): OriginPath => {
    const path = [offset];
    for (let call = innermostCall; call !== noIndex; call = inlinedCalls[2 * call + 1] as number)
      path.push(inlinedCalls[2 * call] as number);
    return path.filter((element) => element !== noIndex).reverse();
  };
  const paths = [createPath(origins[2 * index + 1] as number, innermostCalls[index] as number)];
  for (let start = 3 * findLowerBound(mergedOrigins, 3, index); mergedOrigins[start] === index; start += 3)
    paths.push(createPath(mergedOrigins[start + 1] as number, mergedOrigins[start + 2] as number));
  return paths;
}

export const getSitePath = ({ inlinedAt = [], offset }: { inlinedAt?: number[]; offset?: number }): OriginPath =>
  offset === undefined ? inlinedAt : [...inlinedAt, offset];

export const hasPrefix = (path: OriginPath, prefix: OriginPath): boolean =>
  prefix.every((offset, index) => offset === path[index]);

export const isSamePath = (a: OriginPath, b: OriginPath): boolean => a.length === b.length && hasPrefix(a, b);
