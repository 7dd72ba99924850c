// Compares two call results, and describes what was compared.
import { formatCount } from "../format";
import type { CallResult } from "../workers/call-export";
import type { StreamName } from "../workers/wasi";

export interface ComparisonOptions {
  /** Identifies the two versions when three were run. */
  pairLabel?: string;
  /** Whether `privateStack` changed stack frames between the two versions. */
  hasChangedFrames?: boolean;
}

interface Check {
  subject: string;
  isEqual: boolean;
}

const listFormat = new Intl.ListFormat("en");
const formatSubjects = (checks: Check[]): string => listFormat.format(checks.map(({ subject }) => subject));

const streamSubjects: Record<StreamName, string> = { stdout: "the standard output", stderr: "the standard error" };

function compareCompletions(before: CallResult, after: CallResult): Check {
  const isSameKind = before.completion === after.completion;
  // Trap messages are not compared, because optimization may replace one trap with another.
  const isEqual = isSameKind && (before.completion === "trapped" || before.text === after.text);
  if (isSameKind && before.completion === "exited") return { subject: "the exit code", isEqual };
  return { subject: isEqual && before.completion !== "returned" ? "how the call ended" : "the result", isEqual };
}

function compareStream(before: CallResult, after: CallResult, stream: StreamName): Check[] {
  const [left, right] = [before.streams[stream], after.streams[stream]];
  if (left.byteCount === 0 && right.byteCount === 0) return [];
  const isEqual = left.byteCount === right.byteCount && before.hashes[stream] === after.hashes[stream];
  if (left.text === right.text) return [{ subject: streamSubjects[stream], isEqual }];
  let index = 0;
  while (left.text[index] === right.text[index]) index++;
  const lineNumber = left.text.slice(0, index).split("\n").length;
  return [{ subject: `${streamSubjects[stream]} (first on line ${lineNumber})`, isEqual: false }];
}

function compareFiles({ hashes: before }: CallResult, { hashes: after }: CallResult): Check[] {
  if (before.files === undefined && after.files === undefined) return [];
  return [{ subject: "the files written", isEqual: before.files === after.files }];
}

function compareCalls(before: CallResult, after: CallResult, hash: "calls" | "callsWithoutWasiArguments"): Check[] {
  if (before.callCount === 0 && after.callCount === 0) return [];
  const isEqual = before.callCount === after.callCount && before.hashes[hash] === after.hashes[hash];
  return [{ subject: `${isEqual ? formatCount(before.callCount, "call") : "the calls"} to imports`, isEqual }];
}

/** Compares the entries that are in both `before` and `after`. The policy may have dropped exports. */
const compareEntries = (noun: string, before: Map<string, unknown>, after: Map<string, unknown>): Check[] =>
  [...before]
    .filter(([name]) => after.has(name))
    .map(([name, value]) => ({ subject: `the ${noun} “${name}”`, isEqual: value === after.get(name) }));

/**
 * Returns the checks whose differences `privateStack` permits. Excluding the stack's address range would not suffice:
 * programs copy unwritten bytes of a frame, such as padding, and addresses of frames to the heap and to static data.
 */
function findFrameDependentChecks(result: CallResult, memories: Check[], globals: Check[]): Check[] {
  // A call that does not return leaves the stack pointer in its innermost frame.
  const stackPointers = globals.filter(({ subject }) => subject.endsWith("__stack_pointer”"));
  return [...memories, ...(result.completion === "returned" ? [] : stackPointers)].filter(({ isEqual }) => !isEqual);
}

/** Describes how `before` and `after` compare, as a `verdict` and the `caveats` that limit it. */
export function describeComparison(
  before: CallResult,
  after: CallResult,
  { pairLabel, hasChangedFrames = false }: ComparisonOptions = {},
): { verdict: string; caveats: string[] } {
  // Failures are not comparable: they include stack overflow, whose call depth optimization changes.
  if (before.completion === "failed" || after.completion === "failed") {
    const haveBothFailed = before.completion === after.completion;
    const verdict = pairLabel
      ? `${pairLabel} were not compared, since ${haveBothFailed ? "neither could" : "one could not"} finish.`
      : `${haveBothFailed ? "Neither version could" : "One version could not"} finish, so nothing was compared.`;
    return { verdict, caveats: [] };
  }
  const calls = compareCalls(before, after, hasChangedFrames ? "callsWithoutWasiArguments" : "calls");
  const memories = compareEntries("memory", before.memories, after.memories);
  const globals = compareEntries("global", before.globals, after.globals);
  const skipped = hasChangedFrames ? findFrameDependentChecks(before, memories, globals) : [];
  const checks = [
    compareCompletions(before, after),
    ...compareStream(before, after, "stdout"),
    ...compareStream(before, after, "stderr"),
    ...compareFiles(before, after),
    ...calls,
    ...memories,
    ...globals,
  ].filter((check) => !skipped.includes(check));
  if (calls[0]?.isEqual && before.hashes.calls !== after.hashes.calls)
    skipped.push({ subject: "the arguments of WASI calls", isEqual: false });

  const caveats: string[] = [];
  if (skipped.length > 0)
    caveats.push(
      `The comparison excludes ${formatSubjects(skipped)}, because Private stack changes the addresses and dead bytes of stack frames.`,
    );
  const differences = checks.filter(({ isEqual }) => !isEqual);
  if (differences.length > 0) {
    if (hasChangedFrames) caveats.push("Under Private stack, a value that is an address in the stack may differ.");
    return { verdict: `${pairLabel ?? "The versions"} differ in ${formatSubjects(differences)}.`, caveats };
  }
  const agreements = checks.filter((check) => !globals.includes(check));
  const globalCount = checks.length - agreements.length;
  if (globalCount > 0) agreements.push({ subject: formatCount(globalCount, "global"), isEqual: true });
  if (before.hasOpaqueValue) caveats.push("What references, tables and exceptions hold was not compared.");
  return { verdict: `${pairLabel ?? "Both versions"} agree on ${formatSubjects(agreements)}.`, caveats };
}
