// Determines why a run skipped a pass or ignored facts, so that a view does not present that as an empty result.
import type { Policy, Report } from "wasm-whittle";
import { isFeatureLowering } from "./lowerings";

export interface Run {
  policy: Policy;
  report: Pick<Report, "features" | "lowered" | "warnings">;
}

type ExplainedPass = "relax-guards" | "ref-counts" | "facts" | "hints";

const hasWarning = ({ report }: Run, text: string): boolean =>
  report.warnings.some((warning) => warning.endsWith(text));

/** Returns a clause with the reason why `policy.disable` prevents `pass` from running, if it does. */
export function findDisabledReason(pass: ExplainedPass, { disable }: Policy): string | undefined {
  if (disable?.includes(pass)) return `the pass ${pass} is disabled`;
  return disable?.includes("rebuild") ? `the pass rebuild, which the pass ${pass} requires, is disabled` : undefined;
}

/** Returns a clause with the reason why `pass` did not report on every function of `run`, if it did not. */
function findSkipReason(pass: ExplainedPass, run: Run): string | undefined {
  const { level } = run.policy;
  const disabledReason = findDisabledReason(pass, run.policy);
  if (disabledReason) return disabledReason;
  if (level === "O0" || (level === "O1" && pass === "relax-guards")) return `the level is ${level}`;
  const keepsInputCode =
    hasWarning(run, "so its code is unchanged") || hasWarning(run, "so only the module passes were applied");
  return keepsInputCode ? "Whittle kept the input's code, as the warning in Overview explains" : undefined;
}

/** Returns the sentences that explain why `run` lists no kept guard and no kept retain. */
export function explainEmptyKeptList(run: Run): string[] {
  const guardReason = findSkipReason("relax-guards", run);
  const guardSentence = guardReason
    ? `Casts and null checks are not listed, because ${guardReason}.`
    : "The pass relax-guards kept no cast or null check.";
  if (!run.policy.refCounts) return [guardSentence, "The policy names no retain function."];
  const retainReason = findSkipReason("ref-counts", run);
  return [
    guardSentence,
    retainReason
      ? `Retains are not listed, because ${retainReason}.`
      : "The pass ref-counts kept no retain of an object that it tracks.",
  ];
}

/** Whether `run` lowered a whole feature, which makes the optimizer ignore facts under every `policy.facts`. */
export function areFactsIgnoredByLowering(run: Run): boolean {
  const { policy, report } = run;
  // A lowering applies to a feature that the input uses, even if it can replace none of the uses.
  const requested = (policy.lower ?? []).filter((lowering) => report.features.includes(lowering));
  return (
    [...requested, ...report.lowered.map(({ lowering }) => lowering)].some(isFeatureLowering) ||
    hasWarning(run, "as lowering has changed the code that they describe")
  );
}
