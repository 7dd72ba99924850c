// whittle translate INPUT -o OUTPUT.mjs
import { translate } from "../optimize.js";
import { describeSizes, formatJson } from "../text.js";
import { formatHelp, type OptionGroups, parseArguments } from "./arguments.js";
import { checkPathWritable, checkRoles, omitStandardInput } from "./checks.js";
import { ExitError } from "./exit.js";
import { resolvePolicy } from "./job.js";
import { options } from "./options.js";
import { createDefaultSettings, createSetter, type Settings } from "./settings.js";
import { readSource, toExitError } from "./source.js";
import { writeStandardOutput } from "./streams.js";
import { logLine, logWarning } from "./terminal.js";
import { writeFiles } from "./write.js";

export const translateUsage = "whittle translate INPUT -o OUTPUT.mjs [OPTION...]";

const { Levels = [], Promises = [], Policy = [], Output = [] } = options;
const translateOptions: OptionGroups<Settings> = {
  Levels,
  Promises,
  // Hidden from the help text: the engine rejects a target with an explanation, and selects the lowerings itself.
  Policy: Policy.map((option) =>
    option.names.some((name) => /^--(target|lower)/.test(name)) ? { ...option, help: undefined } : option,
  ),
  Output: [
    {
      names: ["-o", "--output"],
      value: "FILE",
      help: "Where to write the script",
      applyOption: createSetter("output"),
    },
    ...Output.filter(({ names }) => names.some((name) => /^--(report|full-report|quiet|help)$/.test(name))),
  ],
};

export async function runTranslateCommand(args: string[]): Promise<void> {
  const settings = createDefaultSettings();
  const [input, ...extraArguments] = await parseArguments(args, translateOptions, settings);
  if (settings.help) return writeStandardOutput(formatHelp(translateUsage, translateOptions));
  const { output, report: reportFile } = settings;
  if (!input || !output || extraArguments.length > 0) throw new ExitError("usage", `usage: ${translateUsage}`);
  checkRoles({
    module: [omitStandardInput(input)],
    output: [output],
    report: [reportFile],
    policy: [settings.policyFile],
  });
  for (const file of [output, reportFile]) if (file) checkPathWritable(file);

  const source = await readSource(input);
  const { code, report } = await translate(source.bytes, resolvePolicy(source.bytes, settings)).catch(
    (error: unknown) => {
      throw toExitError(error, source);
    },
  );
  await writeFiles([
    { file: output, contents: code },
    ...(reportFile ? [{ file: reportFile, contents: formatJson(report) }] : []),
  ]);
  for (const warning of report.warnings) logWarning(warning);
  if (!settings.quiet) logLine(`${source.name}: ${describeSizes(source.bytes.length, code.length)}`);
}
