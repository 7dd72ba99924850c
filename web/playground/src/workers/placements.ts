// Follows a function through inlining and merging, to the output functions that contain its code.
import type { RewriteSite } from "wasm-whittle";
import type { FunctionEntry } from "./functions";
import { getSitePath, type OriginPath } from "./origin-paths";

export interface Placement {
  target: FunctionEntry;
  /** The inlined calls in `target` that contain the function's code. */
  calls: OriginPath;
  isInlined: boolean;
  /** The first function on the way to `target` that was merged into another. */
  mergedFunction?: FunctionEntry;
}

const maxPlacementCount = 8;

export const containsOffset = ({ inputOffset = Infinity, inputSize }: FunctionEntry, offset: number): boolean =>
  inputOffset <= offset && offset < inputOffset + inputSize;

export const findFunctionAtOffset = (functions: FunctionEntry[], offset: number): FunctionEntry | undefined =>
  functions.find((entry) => containsOffset(entry, offset));

/** Returns the first placements of `entry`. A function that has its own body in the output has only that placement. */
export function findPlacements(
  functions: FunctionEntry[],
  inliningsByCallee: Map<number | undefined, RewriteSite[]>,
  entry: FunctionEntry,
): Placement[] {
  const placements: Placement[] = [];
  const visitCounts = new Map<FunctionEntry, number>();
  const stack: Placement[] = [{ target: entry, calls: [], isInlined: false }];
  for (let next = stack.pop(); next && placements.length < maxPlacementCount; next = stack.pop()) {
    const { target, calls, mergedFunction } = next;
    const visitCount = visitCounts.get(target) ?? 0;
    if (visitCount === maxPlacementCount) continue;
    visitCounts.set(target, visitCount + 1);
    const mergeTarget = functions[target.mergedInto ?? -1];
    if (!mergeTarget && target.outputIndex !== undefined) {
      placements.push(next);
      continue;
    }
    for (const site of inliningsByCallee.get(target.id)?.toReversed() ?? []) {
      const caller = functions[site.function ?? -1];
      if (caller) stack.push({ ...next, target: caller, calls: [...getSitePath(site), ...calls], isInlined: true });
    }
    if (mergeTarget) stack.push({ ...next, target: mergeTarget, mergedFunction: mergedFunction ?? target });
  }
  return placements;
}
