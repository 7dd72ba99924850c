// Chooses the lines to mark for a site at one instruction.
import type { LinePair } from "../code/alignment";
import { findLines, getLineText, isLeaf } from "../code/corresponding-lines";
import type { Mark, Marks, SignatureRange } from "../code/listing";
import type { FunctionText, Side } from "./functions";
import { getCallee, getOpcode, isCode, listInstructions, namesInstruction } from "./instruction-text";
import type { OriginPath } from "./origin-paths";
import type { OriginTracer, Trace } from "./origin-tracer";
import { isInlining, type Site } from "./sites";

export interface SiteMarks extends Record<Side, Marks> {
  /** One marked line per side, to align and scroll into view. */
  pivot: LinePair;
  signatureRanges?: Partial<Record<Side, SignatureRange>>;
  /** Tells how the marked code differs from the site's text. */
  explanation?: string;
}

export const createMarks = (lines: number[], mark: Mark): Marks => new Map(lines.map((line) => [line, mark]));

/** Returns the marks of `site` in `input`, and the line that best represents it. */
export function markInput(input: FunctionText, site: Site): { marks: Marks; line: number } {
  const siteLine = Math.max(0, input.offsets.indexOf(site.offset as number));
  const otherOffsets = new Set(site.otherOffsets);
  const otherLines = findLines(input.offsets, (offset) => otherOffsets.has(offset));
  const addLeafOperands = (lines: number[]) => {
    const users = new Set(lines);
    return [...lines, ...findLines(input.users, (user, line) => users.has(user) && isLeaf(input, line))];
  };
  if (site.pass === "outline") {
    const lines = addLeafOperands([siteLine, ...otherLines]);
    const line = lines.find((other) => namesInstruction(site.before, getLineText(input, other))) ?? siteLine;
    return { marks: createMarks(lines, "place"), line };
  }
  // A rewrite of a constant has the offset of the instruction that uses the constant.
  const line = addLeafOperands([siteLine]).find((other) => getLineText(input, other) === site.before) ?? siteLine;
  return { marks: createMarks(otherLines, "related").set(line, "place"), line };
}

/**
 * Returns what the instruction at `path` became, or `undefined` if the output has nothing for it. `replacements` are
 * the offsets of the instructions whose values replaced it.
 */
export async function traceSite(
  tracer: OriginTracer,
  site: Site,
  path: OriginPath,
  replacements: number[],
  isInlinedCode = isInlining(site),
): Promise<Trace | undefined> {
  const [lines, inlinedLines] = [tracer.findInstructionLines(path), tracer.findInlinedLines(path)];
  const hasOperation = lines.some((line) => tracer.isOperation(line));
  // A call remains when its result is replaced.
  const replacesResult =
    site.rule === "known-return" || /^\((\w+\.const|ref\.null|global\.get|local\.get) /.test(site.after);
  const value = replacesResult ? await tracer.traceValue(path) : undefined;
  if (value) return value;
  if (inlinedLines.length > 0 && (isInlinedCode || getCallee(site.before) || getCallee(site.after) || !hasOperation))
    return { kind: "inlined", lines: inlinedLines };
  if (hasOperation && !isInlinedCode) return { kind: "instruction", lines };
  const laterValue = replacesResult ? undefined : await tracer.traceValue(path);
  if (laterValue) return laterValue;
  const replacement = findRelatedLines(tracer, path, replacements).findLast((line) => tracer.isOperation(line));
  if (replacement !== undefined) return { kind: "value", lines: [replacement] };
  return lines.length > 0 && (hasOperation || site.after !== "") ? { kind: "instruction", lines } : undefined;
}

/** Returns the lines with an origin among `offsets`. Of several inlined copies, prefers the one nearest to `path`. */
export function findRelatedLines(tracer: OriginTracer, path: OriginPath, offsets: number[]): number[] {
  for (let depth = path.length; depth >= 0 && offsets.length > 0; depth--) {
    const isInCopy = (other: OriginPath) => path.every((offset, index) => index >= depth || other[index] === offset);
    const lines = tracer.findLines((other) => offsets.includes(other.at(-1) as number) && isInCopy(other));
    if (lines.length > 0) return lines;
  }
  return [];
}

/** Returns the marks for `trace`, and the line that best represents it. */
export function markOutput(tracer: OriginTracer, site: Site, { kind, lines }: Trace): { marks: Marks; line: number } {
  const mark = kind === "instruction" || kind === "value" || kind === "folded" ? "place" : kind;
  const marks = createMarks(lines, mark);
  if (kind !== "instruction") return { marks, line: lines[0] as number };
  const getText = (line: number) => getLineText(tracer.output, line);
  const expectedText = isCode(site.after) ? site.after : site.before;
  const operations = lines.filter((line) => tracer.isOperation(line));
  const expectsCall = listInstructions(expectedText).some(getCallee);
  const candidates = operations.filter((line) => !expectsCall || getCallee(getText(line)));
  const line =
    candidates.findLast((other) => namesInstruction(expectedText, getText(other))) ??
    candidates.findLast((other) => !/^(block|loop|end|else|)$/.test(getOpcode(getText(other)))) ??
    operations.at(-1) ??
    (lines.at(-1) as number);
  return { marks, line };
}
