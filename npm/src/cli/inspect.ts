// whittle inspect INPUT
import type { EngineName } from "../engines.js";
import type { Inspection } from "../inspection.js";
import { formatInteger } from "../text.js";
import { formatInspection } from "./inspection-json.js";
import { createQueryCommand, formatRow, formatSection, getDemangledNames, inspectFile } from "./query.js";
import { getInputName } from "./source.js";

export const inspectUsage = "whittle inspect INPUT [--json]";
const maxRowCount = 20;

function selectLargestItems<Item>(items: Item[], getSize: (item: Item) => number): Item[] {
  return items
    .filter((item) => getSize(item) > 0)
    .sort((first, second) => getSize(second) - getSize(first))
    .slice(0, maxRowCount);
}

async function describeInspection(name: string, inspection: Inspection): Promise<string[]> {
  const { size, features, javascriptBlockers, lowerable, notLowerable, sections, functions, exports } = inspection;
  const formatFunctionTable = async (title: string, field: "size" | "retainedSize") => {
    const largestFunctions = selectLargestItems(functions, (entry) => entry[field]);
    const names = await getDemangledNames(largestFunctions);
    return formatSection(
      `${title}, the largest ${largestFunctions.length} of ${formatInteger(functions.length)}`,
      largestFunctions.map((entry, index) => formatRow(entry[field], `function ${entry.index} ${names[index]}`)),
    );
  };
  return [
    `${name}: ${formatInteger(size)} bytes`,
    `Features: ${features.join(", ") || "none beyond WebAssembly 1.0"}`,
    ...formatSection(
      "The oldest engines that load it",
      Object.entries(inspection.engines).map(([engine, version]) => {
        const feature = inspection.engineFeatures[engine as EngineName];
        return `  ${engine.padEnd(9)}${version ?? "none"}${feature ? ` (${feature})` : ""}`;
      }),
    ),
    `Features that keep it from a translator such as wasm2js: ${javascriptBlockers.join(", ") || "none"}`,
    ...inspection.javascriptCaveats.map((caveat) => `  Note: ${caveat}`),
    ...formatSection(
      "Lowering would replace",
      lowerable.map((operation) =>
        formatRow(operation.count, `${operation.operation} (--lower ${operation.lowering})`),
      ),
    ),
    ...formatSection(
      "Lowering would leave",
      notLowerable.map((message) => `  ${message}`),
    ),
    ...formatSection(
      "Bytes by section",
      sections.map((section) => formatRow(section.size, section.custom ? `custom "${section.name}"` : section.name)),
    ),
    ...(await formatFunctionTable("Bytes by function", "size")),
    ...(await formatFunctionTable("Bytes that only one function keeps alive", "retainedSize")),
    ...formatSection(
      "Bytes that only one export keeps alive",
      selectLargestItems(exports, (entry) => entry.retainedSize).map((entry) =>
        formatRow(entry.retainedSize, `${entry.kind} "${entry.name}"`),
      ),
    ),
  ];
}

export const runInspectCommand = createQueryCommand(inspectUsage, async (input) => {
  const inspection = await inspectFile(input);
  return {
    toJson: () => formatInspection(inspection),
    formatText: () => describeInspection(getInputName(input), inspection),
  };
});
