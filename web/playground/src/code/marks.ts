// Computes the line highlights for the line that is selected in a comparison.
import type { DataFlow } from "wasm-whittle";
import type { FunctionText, Side } from "../workers/functions";
import type { LineLocation } from "./comparison";
import { findCorrespondingLines, findLines } from "./corresponding-lines";
import type { Marks } from "./listing";

export type Texts = Record<Side, FunctionText>;

export function computeSelectionMarks(
  texts: Texts,
  { side, line }: LineLocation,
  flow?: DataFlow,
): Record<Side, Marks> {
  const marks: Record<Side, Marks> = { input: new Map(), output: new Map() };
  const { offsets } = texts[side];
  const otherSide = side === "input" ? "output" : "input";
  for (const correspondingLine of findCorrespondingLines(texts[side], line, texts[otherSide]))
    marks[otherSide].set(correspondingLine, "chosen");
  if (flow) {
    const [dependentOffsets, reachingOffsets] = [new Set(flow.feeds), new Set(flow.reachedBy)];
    for (const other of findLines(offsets, (offset) => dependentOffsets.has(offset))) marks[side].set(other, "fed");
    for (const other of findLines(offsets, (offset) => reachingOffsets.has(offset)))
      marks[side].set(other, marks[side].has(other) ? "loops" : "reaches");
    // Parameters are declared on the first line, and other locals on the second.
    if (flow.onEntry) marks[side].set(flow.onEntry === "argument" ? 0 : 1, "reaches");
  }
  marks[side].set(line, "chosen");
  return marks;
}
