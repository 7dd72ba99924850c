// The options of `whittle INPUT -o OUTPUT`.
import { parseBudget } from "../budget.js";
import { getErrorMessage } from "../errors.js";
import type { Level } from "../policy.js";
import { helpOption, type Option, type OptionGroups } from "./arguments.js";
import { ExitError } from "./exit.js";
import { readText } from "./files.js";
import {
  createPolicyAppender,
  createPolicySetter,
  createSetter,
  type OptionHandler,
  type Settings,
} from "./settings.js";
import { logWarning } from "./terminal.js";

const createRefCountSetter =
  (role: string): OptionHandler =>
  ({ policy }, value) =>
    Object.assign(policy, { refCounts: { ...(policy.refCounts as object | undefined), [role]: value } });

function splitAtCommas(value: string): string[] {
  return value
    .split(",")
    .map((item) => item.trim())
    .filter(Boolean);
}

function readPolicy(settings: Settings, value: string): void {
  settings.policyFile = value.trimStart().startsWith("{") ? undefined : value;
  const text = settings.policyFile === undefined ? value : readText(value);
  try {
    settings.basePolicy = JSON.parse(text);
  } catch (error) {
    throw new ExitError("usage", `the policy is not JSON: ${getErrorMessage(error)}`);
  }
  if (!text.trimStart().startsWith("{")) throw new ExitError("usage", "the policy must be a JSON object");
}

function createLevelOption(name: Level, aliases: string[], help: string): Option<Settings> {
  return { names: [...aliases, `-${name}`], help, applyOption: createPolicySetter("level", name) };
}

function createStripOption(name: string, section: string): Option<Settings> {
  return {
    names: [name],
    help: `Drop the ${section} section`,
    applyOption: createPolicyAppender("stripSections", () => [section]),
  };
}

function addBudget(settings: Settings, value: string): void {
  try {
    Object.assign(settings.budget, parseBudget(value));
  } catch (error) {
    throw new ExitError("usage", getErrorMessage(error));
  }
}

function setDebugLevel({ policy }: Settings, value: string): void {
  if (value) policy.debug = value;
  else logWarning("--debug without a value turns on wasm-opt's logging, and is ignored; -g keeps debug information");
}

// biome-ignore format: one option to a line
export const options: OptionGroups<Settings> = {
  Levels: [
    createLevelOption("Os", ["-O"], "The smallest compressed download (the default)"),
    createLevelOption("Oz", [], "The smallest file"),
    createLevelOption("O3", ["-O4"], "The most speed"),
    createLevelOption("O2", [], "Speed"),
    createLevelOption("O1", [], "Fast, basic optimization"),
    createLevelOption("O0", [], "Only what other options ask for"),
    { names: ["--level"], value: "LEVEL", applyOption: createPolicySetter("level") },
    { names: ["--outline"], value: "cheap|all", help: "With all, -Oz gives up speed for every byte", applyOption: createPolicySetter("outline") },
    { names: ["-c", "--converge"], help: "Optimize again while the output shrinks", applyOption: createPolicySetter("converge", true) },
  ],
  Promises: [
    { names: ["-tnh", "--traps-never-happen"], help: "No trap is reached", applyOption: createPolicySetter("trapsNeverHappen", true) },
    { names: ["-cw", "--closed-world"], help: "The host does not access private GC types", applyOption: createPolicySetter("closedWorld", true) },
    { names: ["--private-stack"], help: "Stack frames are used as C compilers use them", applyOption: createPolicySetter("privateStack", true) },
    { names: ["--facts"], value: "ignore|hints|trust", help: "What a compiler.facts section may do", applyOption: createPolicySetter("facts") },
    { names: ["--retain"], value: "NAME", help: "The function that adds a reference", applyOption: createRefCountSetter("retain") },
    { names: ["--release"], value: "NAME", help: "The function that releases a reference", applyOption: createRefCountSetter("release") },
    { names: ["--release-shared"], value: "NAME", help: "The same, where the count cannot reach zero", applyOption: createRefCountSetter("releaseShared") },
  ].map((option) => ({ ...option, isNeverSuggested: true })),
  Policy: [
    { names: ["--keep-exports"], value: "PATTERN,...", help: "Drop all other exports; * matches any text", applyOption: createPolicyAppender("keepExports", splitAtCommas) },
    { names: ["--drop-exports"], value: "PATTERN,...", help: "Drop these exports", applyOption: createPolicyAppender("dropExports", splitAtCommas) },
    { names: ["--lower"], value: "WHAT,...", help: "js, or features: simd, tail-call, bulk-memory and others", applyOption: createPolicyAppender("lower", splitAtCommas) },
    { names: ["--target"], value: "safari15,...", help: "Lower what these engines lack, or fail", applyOption: createPolicyAppender("target", (engines) => [engines]) },
    { names: ["--disable"], value: "ID,...", help: "Turn off passes and rules", applyOption: createPolicyAppender("disable", splitAtCommas) },
    { names: ["--policy"], value: "JSON|FILE", help: "A whole policy, as the API takes it", applyOption: readPolicy },
  ],
  Debugging: [
    { names: ["-g", "--debuginfo"], help: "Keep names, and lines if the input has DWARF", applyOption: createSetter("keepsDebugInfo", true) },
    { names: ["--debug"], value: "strip|names|lines", isValueOptional: true, help: "The debug information to keep", applyOption: setDebugLevel },
    { names: ["--debug-file"], value: "FILE", help: "Write names and lines there, and not in the module", applyOption: createSetter("debugFile") },
    { names: ["--debug-file-url"], value: "URL", help: "Where it will be served", applyOption: createPolicySetter("debugFileURL") },
    { names: ["--no-inline"], value: "PATTERN", help: "Do not inline these functions", applyOption: createPolicyAppender("noInline", (pattern) => [pattern]) },
    { names: ["--no-full-inline"], value: "PATTERN", applyOption: createPolicyAppender("noInline", (pattern) => [pattern]) },
    { names: ["--symbol-map"], value: "FILE", help: "Write each function's index and name", applyOption: createSetter("symbolMap") },
    { names: ["--strip", "--strip-debug"], help: "Drop names and DWARF, even with -g", applyOption: createSetter("stripsNames", true) },
    { names: ["--strip-dwarf"], help: "Drop DWARF, even with -g", applyOption: createSetter("stripsDwarf", true) },
    { names: ["--emit-module-names"], help: "Keep the module name, even without -g", applyOption: createSetter("emitsModuleName", true) },
    createStripOption("--strip-producers", "producers"),
    createStripOption("--strip-target-features", "target_features"),
    { names: ["--strip-sections"], value: "NAME,...", help: "Drop these custom sections", applyOption: createPolicyAppender("stripSections", splitAtCommas) },
    { names: ["-ism", "--input-source-map"], value: "FILE", help: "The input's source map", applyOption: createSetter("inputSourceMap") },
    { names: ["-osm", "--output-source-map"], value: "FILE", help: "Where to write the output's", applyOption: createSetter("outputSourceMap") },
    { names: ["-osu", "--output-source-map-url"], value: "URL", help: "Where it will be served", applyOption: createPolicySetter("sourceMapURL") },
  ],
  Output: [
    { names: ["-o", "--output"], value: "FILE", help: "Where to write the module; it may be INPUT", applyOption: createSetter("output") },
    { names: ["--out-dir"], value: "DIRECTORY", help: "The output directory for several inputs", applyOption: createSetter("outputDirectory") },
    { names: ["--in-place"], help: "Replace each input", applyOption: createSetter("inPlace", true) },
    { names: ["-S", "--emit-text"], help: "Write text, as for an output named *.wat", applyOption: createSetter("writesText", true) },
    { names: ["--budget"], value: "brotli=250kB", help: "Exit with 5 above that size; also raw and gzip", applyOption: addBudget },
    { names: ["--report"], value: "FILE", help: "Write what was done, as JSON", applyOption: createSetter("report") },
    { names: ["--time-passes"], help: "Print the time of each pass", applyOption: createPolicySetter("timePasses", true) },
    { names: ["--full-report"], help: "Put every rewrite in the report", applyOption: createPolicySetter("report", "full") },
    { names: ["--threads"], value: "N", help: "The most threads to use; the output is the same", applyOption: (settings, value) => Object.assign(settings, { threads: Number(value) }) },
    { names: ["--summary"], help: "Show compressed sizes, as on a terminal", applyOption: createSetter("summary", true) },
    { names: ["-q", "--quiet"], help: "Show only warnings and errors", applyOption: createSetter("quiet", true) },
    helpOption,
    { names: ["--version"], help: "Show the version", applyOption: createSetter("version", true) },
  ],
};
