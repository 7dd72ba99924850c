// whittle read-facts INPUT, and whittle write-facts INPUT FACTS -o OUTPUT
import { getErrorMessage, WhittleError } from "../errors.js";
import type { Facts } from "../facts.js";
import { readFacts, writeFacts } from "../optimize.js";
import { formatJson } from "../text.js";
import { formatHelp, helpOption, type OptionGroups, parseArguments } from "./arguments.js";
import { checkRoles, omitStandardInput, rejectTerminalOutput } from "./checks.js";
import { ExitError } from "./exit.js";
import { readModule, readText } from "./files.js";
import { getInputName, toExitError } from "./source.js";
import { writeStandardOutput } from "./streams.js";
import { writeFiles } from "./write.js";

interface Settings {
  output?: string;
  help?: boolean;
}

export const readFactsUsage = "whittle read-facts INPUT [-o FACTS.json]";
export const writeFactsUsage = "whittle write-facts INPUT FACTS.json -o OUTPUT";

// biome-ignore format: one option to a line
const options: OptionGroups<Settings> = {
  Options: [
    { names: ["-o", "--output"], value: "FILE", help: "Where to write the result", applyOption: (settings, output) => Object.assign(settings, { output }) },
    helpOption,
  ],
};

/** Returns an error handler that attributes a usage error to the file `facts`, and any other error to `module`. */
function createErrorHandler(module: string, facts = module): (error: unknown) => never {
  return (error) => {
    const file = error instanceof WhittleError && error.code === "usage" ? facts : module;
    throw toExitError(error, { name: getInputName(file) }, true);
  };
}

function parseFacts(file: string): Facts | null {
  const text = readText(file);
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new ExitError("usage", `${file} is not JSON: ${getErrorMessage(error)}`);
  }
}

export async function runReadFactsCommand(args: string[]): Promise<void> {
  const settings: Settings = {};
  const [input, ...extraArguments] = await parseArguments(args, options, settings);
  if (settings.help) return writeStandardOutput(formatHelp(readFactsUsage, options));
  if (input === undefined || extraArguments.length > 0)
    throw new ExitError("usage", `expected one input; usage: ${readFactsUsage}`);
  const { output = "-" } = settings;
  checkRoles({ module: [omitStandardInput(input)], output: [output] });

  const facts = await readFacts(await readModule(input)).catch(createErrorHandler(input));
  await writeFiles([{ file: output, contents: formatJson(facts) }]);
}

export async function runWriteFactsCommand(args: string[]): Promise<void> {
  const settings: Settings = {};
  const [input, factsFile, ...extraArguments] = await parseArguments(args, options, settings);
  if (settings.help) return writeStandardOutput(formatHelp(writeFactsUsage, options));
  const { output } = settings;
  if (input === undefined || factsFile === undefined || extraArguments.length > 0 || !output)
    throw new ExitError("usage", `expected a module, its facts and an output; usage: ${writeFactsUsage}`);
  rejectTerminalOutput(output);
  checkRoles({ facts: [omitStandardInput(factsFile)], output: [output] });

  const contents = await writeFacts(await readModule(input), parseFacts(factsFile)).catch(
    createErrorHandler(input, factsFile),
  );
  await writeFiles([{ file: output, contents }]);
}
