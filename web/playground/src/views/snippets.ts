// Formats the current policy as an API call, a plugin configuration or a command line.
import type { Policy } from "wasm-whittle";
import { getOutputName } from "../input";

/** Formats `fields` and `extraLines` as a JavaScript object literal, with one property per line. */
function formatObjectLiteral(fields: object, indent: string, ...extraLines: string[]): string {
  const formatValue = (value: unknown): string => {
    if (Array.isArray(value)) return `[${value.map(formatValue).join(", ")}]`;
    return typeof value === "object" && value ? `{ ${formatMembers(value).join(", ")} }` : JSON.stringify(value);
  };
  const formatMembers = (object: object) =>
    Object.entries(object).flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${formatValue(value)}`));
  const lines = [...formatMembers(fields), ...extraLines];
  return lines.length > 1 ? `{\n${lines.map((line) => `${indent}  ${line},\n`).join("")}${indent}}` : `{ ${lines[0]} }`;
}

/** Omits `report`, which does not affect the output bytes, and the source map fields, which callers handle. */
const getSnippetFields = ({ report, sourceMap, sourceMapURL, level = "Os", ...rest }: Policy) => ({ level, ...rest });

export function formatApiCall(policy: Policy): string {
  const hasMap = policy.sourceMap !== undefined;
  const fields = { ...getSnippetFields(policy), sourceMapURL: policy.sourceMapURL };
  return `import { optimize } from "wasm-whittle";

const { bytes, report${hasMap ? ", sourceMap" : ""} } = await optimize(input, ${formatObjectLiteral(fields, "", ...(hasMap ? ["sourceMap: inputMap"] : []))});`;
}

export function formatPluginConfig(policy: Policy): string {
  return `import whittle from "wasm-whittle/vite"; // or /rollup, /rolldown, /webpack, /rspack, /esbuild

export default {
  plugins: [whittle({ policy: ${formatObjectLiteral(getSnippetFields(policy), "  ")} })],
};`;
}

/** Quotes `word` for a POSIX shell, if necessary. */
const quoteShellWord = (word: string): string =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;

export function formatCommandLine(policy: Policy, fileName: string): string {
  const path = fileName.startsWith("-") ? `./${fileName}` : fileName;
  const output = getOutputName(path);
  const words = ["npx", "wasm-whittle", path, "-o", output, `-${policy.level ?? "Os"}`];
  const addOption = (name: string, value: string | boolean | undefined) => {
    if (value) words.push(value === true ? name : `${name}=${value}`);
  };
  /** Lists that a comma-separated option cannot represent. They are passed as JSON with `--policy`. */
  const jsonFields: Record<string, readonly string[]> = {};
  const addListOption = (
    name: string,
    field: "lower" | "keepExports" | "dropExports" | "stripSections" | "disable",
  ) => {
    const items: readonly string[] | undefined = policy[field];
    if (items && (items.length === 0 || items.some((item) => /,|^\s|\s$|^$/.test(item)))) jsonFields[field] = items;
    else addOption(name, items?.join(","));
  };

  addOption("--outline", policy.outline);
  addOption("--converge", policy.converge);
  addOption("--traps-never-happen", policy.trapsNeverHappen);
  addOption("--closed-world", policy.closedWorld);
  addOption("--private-stack", policy.privateStack);
  addOption("--facts", policy.facts);
  addOption("--retain", policy.refCounts?.retain);
  addOption("--release", policy.refCounts?.release);
  addOption("--release-shared", policy.refCounts?.releaseShared);
  addOption("--target", [policy.target ?? []].flat().join(","));
  addListOption("--lower", "lower");
  addListOption("--keep-exports", "keepExports");
  addListOption("--drop-exports", "dropExports");
  for (const pattern of policy.noInline ?? []) addOption("--no-inline", pattern);
  addListOption("--strip-sections", "stripSections");
  addListOption("--disable", "disable");
  addOption("--debug", policy.debug);
  if (policy.sourceMap !== undefined) words.push("-ism", `${path}.map`, "-osm", `${output}.map`);
  addOption("--output-source-map-url", policy.sourceMapURL);
  if (Object.keys(jsonFields).length > 0) words.push("--policy", JSON.stringify(jsonFields));
  return words.map(quoteShellWord).join(" ");
}
