// The per-module steps that single-file and batch mode share: policy resolution, output encoding and size logging.
import { findOverruns, measureSizes, type Sizes } from "../budget.js";
import type { Policy } from "../policy.js";
import type { Report } from "../report.js";
import { describeSizes } from "../text.js";
import { hasDwarf } from "./debug-info.js";
import type { Settings } from "./settings.js";
import * as terminal from "./terminal.js";

export type CommandPolicy = Policy<string | undefined>;

export interface MeasuredSizes {
  input: Sizes;
  output: Sizes;
}

export type CommandReport = Report & { sizes: MeasuredSizes };

export const isInteractive = ({ quiet }: Settings): boolean => !quiet && terminal.isTerminal(terminal.standardError);

const shouldShowCompressedSizes = (settings: Settings): boolean =>
  isInteractive(settings) || (!settings.quiet && !!settings.summary);

export function resolvePolicy(module: Uint8Array, settings: Settings): CommandPolicy {
  const policy = { ...settings.basePolicy, ...settings.policy };
  if (settings.keepsDebugInfo || settings.debugFile)
    policy.debug = settings.policy.debug ?? (hasDwarf(module) ? "lines" : "names");
  if (settings.stripsDwarf && policy.debug === "lines") policy.debug = "names";
  if (settings.stripsNames) policy.debug = "strip";
  return policy as CommandPolicy;
}

/** Returns the sizes of `input` and `output`, or undefined if `settings` requires no compressed sizes. */
export async function measureModuleSizes(
  input: Uint8Array,
  output: Uint8Array,
  settings: Settings,
): Promise<MeasuredSizes | undefined> {
  if (!settings.report && !shouldShowCompressedSizes(settings)) return undefined;
  const [before, after] = await Promise.all([measureSizes(input), measureSizes(output)]);
  return { input: before, output: after };
}

export function describeResult(inputSize: number, outputSize: number, preservesNames = false): string {
  return (
    describeSizes(inputSize, outputSize) + (preservesNames ? "; names were kept, which --strip-debug removes" : "")
  );
}

export function logCompressedSizes(sizes: MeasuredSizes | undefined, settings: Settings): void {
  if (!sizes || !shouldShowCompressedSizes(settings)) return;
  for (const metric of ["gzip", "brotli"] as const)
    terminal.logLine(`  ${metric.padEnd(7)}${describeSizes(sizes.input[metric], sizes.output[metric])}`);
}

/** Logs `report.timings` in descending order of duration. */
export function logTimings(report: Report | undefined): void {
  const timings = report?.timings?.toSorted((left, right) => right.microseconds - left.microseconds) ?? [];
  for (const { pass, microseconds, runCount } of timings)
    terminal.logLine(`${(microseconds / 1000).toFixed(1).padStart(10)} ms ${`${runCount}×`.padStart(9)}  ${pass}`);
}

/** Logs each limit of `budget` that `output` exceeds, and returns whether any limit is exceeded. */
export async function reportBudgetOverruns(
  name: string,
  output: Uint8Array,
  sizes: MeasuredSizes | undefined,
  { budget }: Settings,
): Promise<boolean> {
  const overruns = await findOverruns(output, budget, sizes?.output);
  for (const overrun of overruns) terminal.logLine(`whittle: ${name}: ${overrun}`);
  return overruns.length > 0;
}

export const isTextOutput = (file: string, { writesText }: Settings): boolean => !!writesText || /\.was?t$/i.test(file);

export async function encodeOutput(file: string, module: Uint8Array, settings: Settings): Promise<Uint8Array | string> {
  if (!isTextOutput(file, settings)) return module;
  return (await import("../wat/assemble.js")).toText(module);
}
