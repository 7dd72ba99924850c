// Locates the parameter or result that a rewrite changed in the text of a function's signature.
import type { RewriteSite } from "wasm-whittle";
import type { SignatureRange } from "../code/listing";

export interface SignatureItem {
  kind: "param" | "result";
  /** The index among the `count` parameters or results that the function had at the time of the rewrite. */
  index: number;
  count: number;
}

export function parseSignatureItem({ before }: RewriteSite): SignatureItem | undefined {
  const match = /^\((param|result) .* ;; number (\d+) of (\d+)$/s.exec(before);
  if (!match) return undefined;
  return { kind: match[1] as SignatureItem["kind"], index: Number(match[2]), count: Number(match[3]) };
}

/** Returns the range of each parameter type or each result type in `header`, the first line of a function. */
export function findTypeRanges(header: string, kind: SignatureItem["kind"]): SignatureRange[] {
  const ranges: SignatureRange[] = [];
  let [depth, isInClause, typeStart] = [0, false, 0];
  for (const { 0: token, index } of header.matchAll(/\$?"(?:\\.|[^"\\])*"|\([a-z]*|\)|[^\s()]+/g)) {
    if (token.startsWith("(")) {
      if (++depth === 2) isInClause = token === `(${kind}`;
      if (depth === 3) typeStart = index;
    } else if (token === ")") {
      if (depth-- === 3 && isInClause) ranges.push({ from: typeStart, to: index + 1 });
    } else if (depth === 2 && isInClause && !token.startsWith("$")) {
      ranges.push({ from: index, to: index + token.length });
    }
  }
  return ranges;
}

/**
 * Replays `removals` on a list of `inputCount` items until `count` remain, and returns their indices in the input.
 * Returns `undefined` if another pass, such as lowering, also changed the list.
 */
export function findInputIndices(removals: SignatureItem[], inputCount: number, count: number): number[] | undefined {
  let indices = Array.from({ length: inputCount }, (_, index) => index);
  while (indices.length > count) {
    const removed = removals.filter((item) => item.count === indices.length).map(({ index }) => index);
    if (removed.length === 0) return undefined;
    indices = indices.filter((_, index) => !removed.includes(index));
  }
  return indices.length === count ? indices : undefined;
}
