// Aligns two versions of a function. A plain text diff performs badly, because lines repeat and locals are renumbered.
// Instructions with the same origin on both sides are therefore anchors, and only the gaps between them are diffed.
import { Change, diff } from "@codemirror/merge";
import type { Pane } from "./listing";

/** Line indices: `[left, right]`. */
export type LinePair = [number, number];

/** Symbols stay below the UTF-16 surrogate range, because `diff` does not split surrogate pairs. */
const symbolCount = 0xd800;
/** A longer gap between anchors is reported as one change, without diffing it. */
const maxDiffGapLines = 400;

/** Pairs the lines whose origin and text are equal and unique on both sides, sorted by line index in `left`. */
function findUniqueMatches(left: Pane, right: Pane): LinePair[] {
  const [leftLines, rightLines] = [left, right].map(({ lines, origins }) => {
    const lineByKey = new Map<string, number>();
    for (const [line, origin] of origins.entries()) {
      const key = `${origin} ${lines[line]?.trimStart()}`;
      if (origin >= 0) lineByKey.set(key, lineByKey.has(key) ? -1 : line);
    }
    return lineByKey;
  }) as [Map<string, number>, Map<string, number>];
  return Array.from(leftLines, ([key, line]): LinePair => [line, rightLines.get(key) ?? -1]).filter(
    ([a, b]) => a >= 0 && b >= 0,
  );
}

/** Returns the longest subsequence of `pairs` whose right line indices increase. */
function findLongestIncreasingSubsequence(pairs: LinePair[]): LinePair[] {
  interface SubsequenceNode {
    pair: LinePair;
    previous: SubsequenceNode | undefined;
  }
  const tailByLength: SubsequenceNode[] = [];
  for (const pair of pairs) {
    let [low, high] = [0, tailByLength.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((tailByLength[middle] as SubsequenceNode).pair[1] < pair[1]) low = middle + 1;
      else high = middle;
    }
    tailByLength[low] = { pair, previous: tailByLength[low - 1] };
  }
  const subsequence: LinePair[] = [];
  for (let node = tailByLength.at(-1); node; node = node.previous) subsequence.push(node.pair);
  return subsequence.reverse();
}

/** Encodes each distinct line, without its indentation, as one character. */
function encodeLines({ lines }: Pane, symbols: Map<string, number>, overflowSymbol: number): string {
  const characters = lines.map((indented) => {
    const line = indented.trimStart();
    if (!symbols.has(line) && symbols.size < symbolCount) symbols.set(line, symbols.size);
    return String.fromCharCode(symbols.get(line) ?? overflowSymbol);
  });
  return characters.join("");
}

/**
 * Diffs `left` against `right`, and returns ranges of line indices. Moved code may be unaligned, but the lines of
 * `pivot` are aligned even if they differ.
 */
export function alignPanes(left: Pane, right: Pane, pivot?: LinePair): Change[] {
  const symbols = new Map<string, number>();
  const [a, b] = [encodeLines(left, symbols, 0xe000), encodeLines(right, symbols, 0xe001)];
  const matches = findUniqueMatches(left, right);
  const anchors = pivot
    ? [
        ...findLongestIncreasingSubsequence(matches.filter(([lineA, lineB]) => lineA < pivot[0] && lineB < pivot[1])),
        pivot,
        ...findLongestIncreasingSubsequence(matches.filter(([lineA, lineB]) => lineA > pivot[0] && lineB > pivot[1])),
      ]
    : findLongestIncreasingSubsequence(matches);

  const changes: Change[] = [];
  let [startA, startB] = [0, 0];
  for (const [endA, endB] of [...anchors, [a.length, b.length] as LinePair]) {
    const [gapA, gapB] = [a.slice(startA, endA), b.slice(startB, endB)];
    const isLong = Math.max(gapA.length, gapB.length) > maxDiffGapLines && gapA !== gapB;
    for (const { fromA, toA, fromB, toB } of isLong ? [new Change(0, gapA.length, 0, gapB.length)] : diff(gapA, gapB))
      changes.push(new Change(startA + fromA, startA + toA, startB + fromB, startB + toB));
    if (a[endA] !== b[endB]) changes.push(new Change(endA, endA + 1, endB, endB + 1));
    [startA, startB] = [endA + 1, endB + 1];
  }
  return changes;
}
