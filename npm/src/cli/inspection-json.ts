// Formats an inspection as JSON whose size is linear in the size of the module.
import type { Holder, Inspection } from "../inspection.js";
import { escapeMultilineText } from "../text.js";

/** Returns the maximum total size of the `keptBy` paths in bytes. JSON duplicates their shared prefixes. */
const getChainBudget = (moduleSize: number): number => Math.min(2 ** 20 + 16 * moduleSize, 2 ** 28);

/** The candidate node counts to keep at each end of a `keptBy` path, in order of preference. */
const endLinkCounts = [Infinity, 12, 6, 3, 1];

function abbreviateChain(chain: Holder[], endLinkCount: number): Holder[] {
  if (chain.length <= (endLinkCount === 0 ? 0 : 2 * endLinkCount + 1)) return chain;
  const tailIndex = chain.length - endLinkCount;
  const count = chain
    .slice(endLinkCount, tailIndex)
    .reduce((sum, link) => sum + (link.kind === "omitted" ? link.count : 1), 0);
  return [...chain.slice(0, endLinkCount), { kind: "omitted", count }, ...chain.slice(tailIndex)];
}

function fitsBudget({ functions, size }: Inspection, endLinkCount: number): boolean {
  let remainingBytes = getChainBudget(size);
  return functions.every(({ keptBy }) => {
    remainingBytes -= JSON.stringify(abbreviateChain(keptBy, endLinkCount)).length;
    return remainingBytes >= 0;
  });
}

/** Prints each element of a top-level array on one line, since indentation would double the size. */
export function formatInspection(inspection: Inspection): string {
  const endLinkCount = endLinkCounts.find((count) => fitsBudget(inspection, count)) ?? 0;
  const functions = inspection.functions.map((entry) => ({
    ...entry,
    keptBy: abbreviateChain(entry.keptBy, endLinkCount),
  }));
  const formatValue = (value: unknown): string =>
    Array.isArray(value) && value.length > 0
      ? `[\n${value.map((element) => `    ${JSON.stringify(element)}`).join(",\n")}\n  ]`
      : JSON.stringify(value);
  const fields = Object.entries({ ...inspection, functions })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `  "${name}": ${formatValue(value)}`);
  return escapeMultilineText(`{\n${fields.join(",\n")}\n}\n`);
}
