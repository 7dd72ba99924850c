// Shared code of the read-only commands: inspect, why and diff.
import { demangle } from "../demangle.js";
import type { Inspection } from "../inspection.js";
import { inspect } from "../optimize.js";
import { formatInteger, formatLines } from "../text.js";
import { formatHelp, helpOption, type OptionGroups, parseArguments } from "./arguments.js";
import { ExitError } from "./exit.js";
import { readSource, toExitError } from "./source.js";
import { writeStandardOutput } from "./streams.js";

interface Settings {
  json?: boolean;
  help?: boolean;
}

export interface QueryResult {
  toJson(): string;
  formatText(): string[] | Promise<string[]>;
}

// biome-ignore format: one option to a line
const options: OptionGroups<Settings> = {
  Options: [
    { names: ["--json"], help: "Print the complete result as JSON", applyOption: (settings) => Object.assign(settings, { json: true }) },
    helpOption,
  ],
};

/** Creates a command that passes the upper-case operands of `usage` to `runQuery`, and prints its `QueryResult`. */
export function createQueryCommand(usage: string, runQuery: (...operands: string[]) => Promise<QueryResult>) {
  const operandNames = usage.match(/\b[A-Z]+\b/g) ?? [];
  return async (args: string[]): Promise<void> => {
    const settings: Settings = {};
    const operands = await parseArguments(args, options, settings);
    if (settings.help) return writeStandardOutput(formatHelp(usage, options));
    if (operands.length !== operandNames.length)
      throw new ExitError("usage", `expected ${operandNames.join(" and ")}; usage: ${usage}`);
    const { toJson, formatText } = await runQuery(...operands);
    await writeStandardOutput(settings.json ? toJson() : formatLines(await formatText()));
  };
}

export async function inspectFile(input: string): Promise<Inspection> {
  const source = await readSource(input);
  return inspect(source.bytes).catch((error: unknown) => {
    throw toExitError(error, source);
  });
}

/** Returns the demangled name of each of `entries`, or "" for an unnamed entry. */
export const getDemangledNames = (entries: { name?: string }[]): Promise<string[]> =>
  demangle(entries.map(({ name = "" }) => name));

export const formatRow = (amount: number | string, label: string): string =>
  `${(typeof amount === "number" ? formatInteger(amount) : amount).padStart(12)}  ${label}`.trimEnd();

export const formatSection = (title: string, rows: string[]): string[] =>
  rows.length > 0 ? ["", `${title}:`, ...rows] : [];
