// Determines what the policy's export filter removed, by comparison with a run that keeps all exports.
import { type FunctionReport, type Inspection, optimize, type Policy, type Report, WhittleError } from "wasm-whittle";
import type { FunctionEntry } from "./functions";

export const hasExportFilter = ({ keepExports, dropExports }: Policy): boolean =>
  keepExports !== undefined || Boolean(dropExports?.length);

/** Returns the report for `policy` without its export filter, or `undefined` if Whittle rejects that run. */
export async function optimizeWithAllExports(
  input: Uint8Array,
  policy: Policy,
  onProgress: (progress: number) => void,
): Promise<Report | undefined> {
  try {
    return (await optimize(input, { ...policy, keepExports: undefined, dropExports: undefined }, { onProgress }))
      .report;
  } catch (error) {
    if (error instanceof WhittleError) return undefined;
    throw error;
  }
}

/** Returns the indices of the `functions` whose code is in the output, including inlined and merged ones. */
function findSurvivingFunctions(functions: FunctionReport[]): Set<number> {
  const sources = functions.map((): number[] => []);
  const surviving = new Set<number>();
  for (const [id, { outputIndex, mergedInto, inlinedInto }] of functions.entries()) {
    if (outputIndex !== undefined) surviving.add(id);
    for (const target of [...inlinedInto, mergedInto ?? id]) sources[target]?.push(id);
  }
  for (const id of surviving) for (const source of sources[id] ?? []) surviving.add(source);
  return surviving;
}

/** Sets `isRemovedByExportFilter` and `removedWithExport` in each of `entries` that survives only in `baseline`. */
export function markRemovedFunctions(
  entries: FunctionEntry[],
  baseline: Report,
  { input, output }: Record<"input" | "output", Inspection>,
): void {
  const keptNames = new Set(output.exports.map(({ name }) => name));
  const droppedNames = input.exports.map(({ name }) => name).filter((name) => !keptNames.has(name));
  const surviving = findSurvivingFunctions(entries);
  const survivingInBaseline = findSurvivingFunctions(baseline.functions ?? []);
  for (const { index, keptBy, retainedByExport } of input.functions) {
    // At O0, `baseline` also contains the unreachable functions.
    if (surviving.has(index) || !survivingInBaseline.has(index) || keptBy.length === 0) continue;
    const name = droppedNames.length === 1 ? droppedNames[0] : input.exports[retainedByExport ?? -1]?.name;
    Object.assign(entries[index] as FunctionEntry, {
      isRemovedByExportFilter: true,
      removedWithExport: name === undefined || keptNames.has(name) ? undefined : name,
    });
  }
}
