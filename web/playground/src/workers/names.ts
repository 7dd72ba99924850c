// Display names (titles) of functions, used in both lists and disassembly.
import { demangle } from "wasm-whittle/demangle";

export const noGroup = "(no namespace)";

/** Demangles `labels`. Duplicate names get their index as a `#` suffix. */
export async function createTitles(labels: string[]): Promise<string[]> {
  // Strip the `#` suffix with which the optimizer disambiguates duplicate names.
  const names = await demangle(labels.map((label) => label.replace(/#\d+$/, "")));
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return names.map((name, id) => (counts.get(name) === 1 ? name : `${name}#${id}`));
}

/** The crate, namespace or package of a demangled name. */
export function getGroupName(title: string): string {
  if (/^(outlined|shared|added)\.\d+$/.test(title)) return noGroup;
  // Rust's `<T as Trait>::f` belongs to the first crate that it names.
  if (title.startsWith("<")) return /(\w+)::/.exec(title)?.[1] ?? noGroup;
  let strippedTitle = title.replaceAll("(anonymous namespace)::", "").replace(/\boperator\b.*/, "operator");
  for (let previous = ""; strippedTitle !== previous && strippedTitle.length < 2000;)
    [previous, strippedTitle] = [strippedTitle, strippedTitle.replace(/<[^<>]*>/g, "")];
  // A C++ name may have its return type before it.
  const name = strippedTitle.replace(/\(.*/s, "").trim().split(" ").at(-1) as string;
  return /^([\w/-]+)(::|\.)/.exec(name)?.[1] ?? noGroup;
}

/** Matches a function identifier in an instruction, a function header or a message. */
const functionIdPattern = /(?<=(?:call|func|function|start) )\$(?:"((?:\\.|[^"\\])*)"|([^\s()]+))/g;
const unescapeName = (text: string): string => decodeURIComponent(text.replaceAll("%", "%25").replaceAll("\\", "%"));

/** Returns a function that replaces labels with titles in disassembly and report text. */
export function createLabelReplacer(functions: { label: string; title: string }[]): (text: string) => string {
  const formatIdentifier = (title: string) => `$${/[\s()";,]/.test(title) ? JSON.stringify(title) : title}`;
  const identifierByLabel = new Map(
    functions.filter(({ label, title }) => label !== title).map(({ label, title }) => [label, formatIdentifier(title)]),
  );
  if (identifierByLabel.size === 0) return (text) => text;
  return (text) =>
    text.replace(
      functionIdPattern,
      (match, quoted, unquoted) => identifierByLabel.get(unquoted ?? unescapeName(quoted)) ?? match,
    );
}
