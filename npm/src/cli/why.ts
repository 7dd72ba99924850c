// whittle why INPUT FUNCTION
import { demangle } from "../demangle.js";
import type { FunctionSize, Holder } from "../inspection.js";
import { formatInteger, formatJson } from "../text.js";
import { ExitError } from "./exit.js";
import { createQueryCommand, getDemangledNames, inspectFile } from "./query.js";
import { getInputName } from "./source.js";

export const whyUsage = "whittle why INPUT FUNCTION [--json]";
const maxListedMatches = 10;

type DemangledFunction = FunctionSize & { demangledName: string };

/** Removes generic arguments and trait qualifiers: `<a::Type<u8> as b::Trait>::method` becomes `a::Type::method`. */
function getItemPath(name: string): string {
  let path = "";
  let depth = 0;
  for (const token of name.replace(/^</, "").split(/(->|(?:::)?<|>)/)) {
    if (token.endsWith("<")) depth++;
    else if (token === ">") depth = Math.max(0, depth - 1);
    else if (depth === 0) path += token.replace(/ as .*/s, "");
  }
  return path;
}

/** Returns the functions that match `query` under the first of `predicates` that any function satisfies. */
async function findFunctions(functions: DemangledFunction[], query: string): Promise<DemangledFunction[]> {
  // A name from a stack trace or from another build may contain hashes.
  const [demangled = query] = await demangle([query]);
  const containsQuery = (name: string): boolean =>
    !/^\d+$/.test(query) && name.toLowerCase().includes(demangled.toLowerCase());
  const predicates: ((candidate: DemangledFunction) => boolean)[] = [
    ({ name }) => name === query,
    ({ demangledName }) => demangledName === demangled,
    ({ index }) => String(index) === query.replace(/^\$?func/, ""),
    ({ demangledName }) => demangledName.startsWith(`${demangled}(`) || getItemPath(demangledName) === demangled,
    ({ demangledName }) => containsQuery(demangledName) || containsQuery(getItemPath(demangledName)),
  ];
  for (const predicate of predicates) {
    const matches = functions.filter(predicate);
    if (matches.length > 0) return matches;
  }
  return [];
}

function describeLink(link: Holder, demangledName: string): string {
  if (link.kind === "export") return `export "${link.name}"`;
  if (link.kind === "start") return "the start of the module";
  if (link.kind === "omitted") return `... ${formatInteger(link.count)} more`;
  const kind = link.kind === "elem" ? "element segment" : link.kind;
  return `${kind} ${link.index} ${link.identifier ?? demangledName}`.trimEnd();
}

const formatTitle = ({ index, demangledName }: DemangledFunction): string =>
  describeLink({ kind: "function", index }, demangledName);

async function describeFunction(entry: DemangledFunction): Promise<string[]> {
  const { size, retainedSize, keptBy } = entry;
  const heading = `${formatTitle(entry)}: ${formatInteger(size)} bytes, and ${formatInteger(retainedSize)} with all that only it keeps alive`;
  if (keptBy.length === 0) return [heading, "", "Nothing keeps it alive, so optimizing removes it."];
  const names = await getDemangledNames(keptBy.map((link) => ("name" in link ? link : {})));
  const links = [...keptBy.map((link, index) => describeLink(link, names[index] as string)), formatTitle(entry)];
  return [
    heading,
    "",
    "A shortest chain that keeps it alive:",
    ...links.map((link, index) => `  ${index > 0 ? "→" : " "} ${link}`),
  ];
}

export const runWhyCommand = createQueryCommand(whyUsage, async (input, query) => {
  const { functions, modules } = await inspectFile(input);
  const names = await getDemangledNames(functions);
  const matches = await findFunctions(
    functions.map((entry, index) => ({ ...entry, demangledName: names[index] as string })),
    query.trim(),
  );
  if (matches.length === 0) {
    const hint = names.some(Boolean) ? "" : "; it has no names, so pass an index";
    throw new ExitError("usage", `${getInputName(input)} defines no function "${query}"${hint}`);
  }
  // In a component, each core module may have a function with the index `query`.
  if (matches.length > maxListedMatches || (matches.length > 1 && modules.length === 1)) {
    const listed = matches.slice(0, maxListedMatches).map(formatTitle).join("; ");
    throw new ExitError(
      "usage",
      `"${query}" matches ${formatInteger(matches.length)} functions; pass an index, such as that of ${listed}`,
    );
  }
  const describeMatches = async () =>
    (await Promise.all(matches.map(describeFunction))).flatMap((lines) => ["", ...lines]).slice(1);
  return {
    toJson: () =>
      formatJson(matches.map(({ demangledName, ...entry }) => ({ ...entry, demangled: demangledName || undefined }))),
    formatText: describeMatches,
  };
});
