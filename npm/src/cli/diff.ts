// whittle diff OLD NEW
import type { Inspection } from "../inspection.js";
import { describeSizes, formatInteger, formatJson } from "../text.js";
import { createQueryCommand, formatRow, formatSection, getDemangledNames, inspectFile } from "./query.js";
import { getInputName } from "./source.js";

export const diffUsage = "whittle diff OLD NEW [--json]";
const maxRowCount = 30;

/** `before` or `after` is 0 if that file has no entry called `name`. */
interface Change {
  name: string;
  before: number;
  after: number;
}

type Sizes = [name: string, size: number][];

const getSectionSizes = ({ sections }: Inspection): Sizes =>
  sections.map(({ name, custom, size }) => [custom ? `custom "${name}"` : name, size]);

/** Returns function sizes by demangled name, because indices and symbol hashes differ between builds. */
async function getFunctionSizes({ functions }: Inspection): Promise<Sizes> {
  const names = await getDemangledNames(functions);
  return functions.map(({ size }, index) => [names[index] || "(functions without a name)", size]);
}

const getSizeDelta = ({ before, after }: Change): number => after - before;

/** Sums the entries of each name, and returns the changes in descending order of absolute size delta. */
function compareSizes(before: Sizes, after: Sizes): Change[] {
  const changes = new Map<string, Change>();
  const addSizes = (side: "before" | "after", sizes: Sizes) => {
    for (const [name, size] of sizes) {
      const change = changes.get(name) ?? { name, before: 0, after: 0 };
      change[side] += size;
      changes.set(name, change);
    }
  };
  addSizes("before", before);
  addSizes("after", after);
  return [...changes.values()]
    .filter(getSizeDelta)
    .sort((a, b) => Math.abs(getSizeDelta(b)) - Math.abs(getSizeDelta(a)));
}

function formatChanges(changes: Change[]): string[] {
  const formatSignedInteger = (bytes: number) => (bytes > 0 ? "+" : "") + formatInteger(bytes);
  const describeChange = ({ before, after }: Change) =>
    before === 0 ? "new" : after === 0 ? "gone" : `${formatInteger(before)} → ${formatInteger(after)}`;
  const rows = changes
    .slice(0, maxRowCount)
    .map((change) =>
      formatRow(formatSignedInteger(getSizeDelta(change)), `${change.name} (${describeChange(change)})`),
    );
  const rest = changes.slice(maxRowCount);
  const restDelta = rest.reduce((sum, change) => sum + getSizeDelta(change), 0);
  return rest.length === 0
    ? rows
    : [...rows, formatRow(formatSignedInteger(restDelta), `${formatInteger(rest.length)} others`)];
}

export const runDiffCommand = createQueryCommand(diffUsage, async (oldFile, newFile) => {
  const [before, after] = [await inspectFile(oldFile), await inspectFile(newFile)];
  const sections = compareSizes(getSectionSizes(before), getSectionSizes(after));
  const functions = compareSizes(await getFunctionSizes(before), await getFunctionSizes(after));
  const hasNames = ({ sections }: Inspection) => sections.some(({ name, custom }) => custom && name === "name");
  return {
    toJson: () => formatJson({ before: before.size, after: after.size, sections, functions }),
    formatText: () => [
      `${getInputName(oldFile)} → ${getInputName(newFile)}: ${describeSizes(before.size, after.size)}`,
      ...formatSection("By section", formatChanges(sections)),
      ...(hasNames(before) === hasNames(after)
        ? formatSection("By function", formatChanges(functions))
        : ["", "Only one file has names, so functions cannot be matched. Optimize with -g to keep them."]),
    ],
  };
});
