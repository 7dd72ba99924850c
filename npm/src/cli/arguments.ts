// Parses a command line according to an option table, and formats that table as help text.
import { util } from "./builtins.js";
import { ExitError } from "./exit.js";

export interface Option<Settings> {
  /** The option's names, including leading dashes. As in wasm-opt, a long name may have a single dash. */
  names: string[];
  /** The placeholder of the value in the help text, if the option takes a value. */
  value?: string;
  /** The help text. If it is undefined, `--help` omits the option. */
  help?: string;
  /** Whether the option accepts an optional value after "=". */
  mayHaveValue?: boolean;
  /** `value` lists the choices, separated by "|". The next argument is consumed only if it is a listed choice. */
  isValueOptional?: boolean;
  /**
   * Excludes the option from typo suggestions. Set for assumptions, since a false assumption can cause miscompilation.
   */
  isNeverSuggested?: boolean;
  applyOption(settings: Settings, value: string): void;
}

export type OptionGroups<Settings> = Record<string, Option<Settings>[]>;

export const helpOption: Option<{ help?: boolean }> = {
  names: ["-h", "--help"],
  help: "Show this text",
  applyOption: (settings) => Object.assign(settings, { help: true }),
};

/**
 * Throws a usage error. Its message suggests the nearest of `options` if the edit distance from `optionName` is small.
 */
async function rejectUnknownOption<Settings>(optionName: string, options: Option<Settings>[]): Promise<never> {
  // The library is CommonJS, so its chunk has only a default export.
  const { closest, distance } = (await import("fastest-levenshtein")).default;
  const nearest = closest(
    optionName,
    options.flatMap(({ names }) => names),
  );
  // Any two short options are one edit apart, so the threshold grows with the length.
  const maxEditDistance = Math.min(2, Math.floor((optionName.replace(/^-+/, "").length - 1) / 2));
  const isSuppressed = options.some((option) => option.isNeverSuggested && option.names.includes(nearest));
  const suggestion =
    distance(optionName, nearest) <= maxEditDistance && !isSuppressed ? `; did you mean ${nearest}?` : ".";
  throw new ExitError("usage", `unknown option ${optionName}${suggestion} See whittle --help.`);
}

/**
 * Applies the options of `args` to `settings` in order, and returns the positionals. Skips matches of `ignoredPattern`.
 */
export async function parseArguments<Settings>(
  args: string[],
  groups: OptionGroups<Settings>,
  settings: Settings,
  ignoredPattern?: RegExp,
): Promise<string[]> {
  const options = Object.values(groups).flat();
  const optionsByName = new Map(options.flatMap((option) => option.names.map((name) => [name, option] as const)));
  // `parseArgs` would parse -tnh as three short options, so it is rewritten to a long option named "-tnh".
  const end = args.includes("--") ? args.indexOf("--") : args.length;
  const normalizeArgument = (arg: string, index: number): string => {
    if (index >= end) return arg;
    const { isValueOptional, value = "" } = optionsByName.get(arg) ?? {};
    if (isValueOptional && !value.split("|").includes(args[index + 1] ?? "")) return `${arg}=`;
    return /^-[^-]/.test(arg) ? `--${arg}` : arg;
  };
  const { tokens } = util.parseArgs({
    args: args.map(normalizeArgument),
    options: Object.fromEntries(
      [...optionsByName].map(([name, { value }]) => [name.replace(/^--/, ""), { type: value ? "string" : "boolean" }]),
    ),
    strict: false,
    tokens: true,
  });

  const positionals: string[] = [];
  for (const token of tokens) {
    if (token.kind === "positional") positionals.push(token.value);
    if (token.kind !== "option") continue;
    const optionName = token.rawName.replace(/^--(?=-)/, "");
    if (!optionsByName.has(optionName) && ignoredPattern?.test(optionName)) continue;
    const option = optionsByName.get(optionName) ?? (await rejectUnknownOption(optionName, options));
    const isMissing = token.value === undefined || (!token.inlineValue && token.value.startsWith("--"));
    if (option.value && isMissing)
      throw new ExitError("usage", `${optionName} needs a value: ${optionName} ${option.value}`);
    if (!option.value && !option.mayHaveValue && token.value !== undefined)
      throw new ExitError("usage", `${optionName} takes no value`);
    option.applyOption(settings, token.value ?? "");
  }
  return positionals;
}

export function describeOptions<Settings>(groups: OptionGroups<Settings>): string {
  const describeOption = (option: Option<Settings>) =>
    `  ${`${option.names.join(", ")} ${option.value ?? ""}`.padEnd(36)}${option.help}\n`;
  return Object.entries(groups)
    .map(
      ([title, options]) =>
        `${title}:\n${options
          .filter(({ help }) => help)
          .map(describeOption)
          .join("")}`,
    )
    .join("\n");
}

export function formatHelp<Settings>(usage: string, groups: OptionGroups<Settings>): string {
  return `Usage: ${usage}\n\n${describeOptions(groups)}`;
}
