// Parses `policy.target`, in the syntax of esbuild, Vite and Browserslist.
import { WhittleError } from "./errors.js";

export interface TargetEngine {
  /** A column of the table in engines.ts. */
  name: string;
  /** A dotted number, or "TP" for Safari Technology Preview. */
  version: string;
}

/** The value in Vite 8, which updates it in each major release. A test compares it with the installed Vite's. */
const baselineWidelyAvailable = ["chrome111", "edge111", "firefox114", "safari16.4", "ios16.4"];

/** Browserslist's names and aliases that differ from the table's. */
const aliases = new Map([
  ["ios_saf", "ios"],
  ["ff", "firefox"],
  ["fx", "firefox"],
  ["chromeandroid", "and_chr"],
  ["firefoxandroid", "and_ff"],
  ["operamobile", "op_mob"],
]);

const enginesWithoutWebAssembly = ["ie", "explorer", "ie_mob", "op_mini", "operamini", "bb", "blackberry", "rhino"];
const enginesWithoutData = ["and_qq", "and_uc", "baidu", "kaios", "hermes", "bun", "electron"];

const ecmaScriptVersion = /^es(\d+|next)$/;
/** Captures the name and the version, or the lower bound of a range. */
const enginePattern = /^([a-z_]+?)\s*(?:>=\s*)?v?(\d+(?:\.\d+){0,2}|\btp|\ball)(?:\s*-\s*\d+(?:\.\d+){0,2})?$/;
const browserslistQuery = /[<>%]|^(defaults|dead)$|^(last|not|since|cover|supports|extends|maintained|baseline) /;

function rejectTarget(message: string): never {
  throw new WhittleError({ code: "policy", message: `policy.target ${message}` });
}

function splitEntries(text: string): string[] {
  const entries = text
    .toLowerCase()
    .split(/[,\n]/)
    .map((entry) => entry.trim())
    .filter(Boolean);
  if (entries.length === 0) rejectTarget('is empty; name an engine and its version, as in "safari15.2", or omit it');
  return entries.flatMap((entry) => {
    if (entry === "baseline-widely-available") return baselineWidelyAvailable;
    // "safari 15 chrome90" is two entries.
    return browserslistQuery.test(entry) ? entry : entry.replace(/(\d)\s+(?=[a-z])/g, "$1,").split(",");
  });
}

function parseEngine(entry: string, knownNames: readonly string[]): TargetEngine {
  const [, inputName = "", version = ""] = enginePattern.exec(entry) ?? [];
  const name = aliases.get(inputName) ?? inputName;
  if (knownNames.includes(name) && (/^\d/.test(version) || `${name} ${version}` === "safari tp"))
    return { name, version: version.toUpperCase() };

  const prefix = `has ${JSON.stringify(entry)}`;
  if (enginesWithoutWebAssembly.includes(name))
    rejectTarget(`${prefix}, and no version of ${name} supports WebAssembly; remove that entry`);
  if (enginesWithoutData.includes(name))
    rejectTarget(`${prefix}, and there is no data on the WebAssembly features of ${name}; remove that entry`);
  if (browserslistQuery.test(entry))
    rejectTarget(`${prefix}, which is a Browserslist query; pass the list that "npx browserslist" prints for it`);
  return rejectTarget(`${prefix}; it takes one of ${knownNames.join(", ")} with a version, as in "safari15.2"`);
}

/** Parses `target`. Returns no engines for "esnext" or `[]`. Throws a `policy` error if it is invalid. */
export function parseTarget(target: unknown, knownNames: readonly string[]): TargetEngine[] {
  const items: unknown = typeof target === "string" ? [target] : target;
  if (!Array.isArray(items)) rejectTarget('must be a list of engines, such as ["safari15", "chrome90"]');
  const entries = items.flatMap((item) => splitEntries(String(item)));
  const engineEntries = entries.filter((entry) => !ecmaScriptVersion.test(entry));
  const languageEntry = entries.find((entry) => entry !== "esnext");
  if (engineEntries.length === 0 && languageEntry)
    rejectTarget(
      `has only "${languageEntry}", a version of JavaScript, which does not determine WebAssembly features; ` +
        'add an engine, as in "safari15.2"',
    );
  return engineEntries.map((entry) => parseEngine(entry, knownNames));
}
