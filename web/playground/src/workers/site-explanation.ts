// Sentences that explain how the marked code differs from the text of a site.
import type { FunctionEntry } from "./functions";
import { getCallee, getOpcode, isCode, listInstructions, namesInstruction } from "./instruction-text";
import type { Trace } from "./origin-tracer";
import type { Placement } from "./placements";
import { isInlining, type Site } from "./sites";

const maxQuotedLength = 90;

const quoteText = (text: string): string =>
  `“${text.length > maxQuotedLength ? `${text.slice(0, maxQuotedLength)}…` : text}”`;

const isOutlinedCall = (instruction: string): boolean => /^\$outlined\.\d+$/.test(getCallee(instruction) ?? "");

export function explainInputLine({ before }: Site, instruction: string): string | undefined {
  if (!isCode(before) || namesInstruction(before, instruction)) return undefined;
  if (!before.startsWith("(")) return `In the input, this code belongs to the marked ${quoteText(instruction)}.`;
  const callee = getCallee(before);
  const replacement = callee ? `${getOpcode(before)} ${callee}` : getOpcode(before);
  return `Earlier passes had turned the marked ${quoteText(instruction)} into ${quoteText(replacement)}.`;
}

export function explainPlacement(functions: FunctionEntry[], placement: Placement | undefined): string | undefined {
  if (!placement) return "The output does not contain this function's code.";
  const { mergedFunction } = placement;
  const mergeTarget = functions[mergedFunction?.mergedInto ?? -1];
  if (!mergedFunction || !mergeTarget) return undefined;
  return `${quoteText(mergedFunction.title)} was merged into ${quoteText(mergeTarget.title)}.`;
}

export const explainInlinedFunction = (entry: FunctionEntry, { target }: Placement): string =>
  `The code of ${quoteText(entry.title)} was inlined into ${quoteText(target.title)}, and has no signature there.`;

export interface TracedSite {
  site: Site;
  kind: Trace["kind"];
  inputInstruction: string;
  outputInstruction: string;
  /** Whether the output instruction is one of several that were merged or outlined. */
  isShared: boolean;
  /** Whether the function in `site.otherFunction` still has its own body. */
  isOtherFunctionKept: boolean;
  /** The ids of the other rewrites of the same instruction. */
  otherRules: string[];
}

function explainInstruction(traced: TracedSite): string | undefined {
  const { site, inputInstruction, outputInstruction, isShared } = traced;
  const marked = `the marked ${quoteText(outputInstruction)}`;
  if (namesInstruction(site.after, outputInstruction)) return undefined;
  const expectedText = isCode(site.after) ? site.after : site.before;
  const expectedCallee = listInstructions(expectedText).map(getCallee).findLast(Boolean);
  const hasOtherCallee =
    expectedCallee && getCallee(outputInstruction) && !namesInstruction(expectedText, outputInstruction);
  if (site.pass === "outline" && hasOtherCallee)
    return traced.isOtherFunctionKept
      ? `A second outlining moved the call of ${quoteText(expectedCallee)} into the callee of ${marked}.`
      : `${quoteText(expectedCallee)} was later merged into the callee of ${marked}.`;
  if (isOutlinedCall(outputInstruction)) return `A later outlining moved it into the callee of ${marked}.`;
  if (hasOtherCallee) return `Later passes replaced the callee ${quoteText(expectedCallee)}, which gave ${marked}.`;
  if (isShared && !isCode(site.after)) return `It shares ${marked} with identical code.`;
  if (!isCode(site.after))
    return site.after && namesInstruction(site.before, outputInstruction)
      ? undefined
      : `In the output it is ${marked}.`;
  if (namesInstruction(inputInstruction, outputInstruction)) return `The output has ${marked}, as the input does.`;
  return `Later passes changed it to ${marked}.`;
}

function explainTrace(traced: TracedSite, isInlinedCode: boolean): string | undefined {
  const { site, kind, outputInstruction } = traced;
  const marked = `the marked ${quoteText(outputInstruction)}`;
  switch (kind) {
    case "instruction":
      return isInlinedCode ? `Later passes reduced the inlined code to ${marked}.` : explainInstruction(traced);
    case "inlined":
      if (isOutlinedCall(outputInstruction))
        return `A later outlining moved the first instructions of the inlined code into the callee of ${marked}.`;
      return isInlinedCode ? undefined : `The call was inlined, and its code starts at ${marked}.`;
    case "value":
      if (isInlinedCode) return `Later passes reduced the inlined code to its result, ${marked}.`;
      return namesInstruction(site.after, outputInstruction) ? undefined : `Its value now comes from ${marked}.`;
    case "folded":
      return `An expression that used its value became ${marked}.`;
    default:
      if (isInlinedCode)
        return "Later passes removed the inlined code or folded it into the code that used its result. Its former position is marked.";
      if (site.after === "") return "It was removed. Its former position is marked.";
      return "The output has no separate instruction for it. Its former position is marked.";
  }
}

/** `isInlinedCode` tells that the trace is of all the code of an inlined function, and not of one instruction. */
export function explainOutputLine(traced: TracedSite, isInlinedCode = isInlining(traced.site)): string | undefined {
  const sentence = explainTrace(traced, isInlinedCode);
  if (!sentence || traced.otherRules.length === 0) return sentence;
  return `${sentence} Other rewrites here: ${traced.otherRules.join(", ")}.`;
}
