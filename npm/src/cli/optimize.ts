// The default command, which optimizes one or more files.
import { version } from "../version.js";
import { describeOptions, parseArguments } from "./arguments.js";
import { diffUsage } from "./diff.js";
import { ExitError } from "./exit.js";
import { readFactsUsage, writeFactsUsage } from "./facts.js";
import { inspectUsage } from "./inspect.js";
import { options } from "./options.js";
import { isDirectory } from "./paths.js";
import { createDefaultSettings, type Settings } from "./settings.js";
import { optimizeSingleFile, usage } from "./single-file.js";
import { writeStandardOutput } from "./streams.js";
import { translateUsage } from "./translate.js";
import { featureOptions, isInvokedAsWasmOpt, wasmOptOptions, wasmOptVersion } from "./wasm-opt.js";
import { whyUsage } from "./why.js";

function formatUsage(): string {
  return `Usage: ${usage}
       whittle INPUT... (--out-dir DIRECTORY | --in-place) [OPTION...]
       ${translateUsage}
       ${inspectUsage}
       ${whyUsage}
       ${diffUsage}
       ${readFactsUsage}
       ${writeFactsUsage}

Optimizes WebAssembly modules and components, in binary or text. "-" is the standard input or output.

${describeOptions(options)}
The options of wasm-opt that only name, tune or permit an optimization or a feature are accepted, and do nothing.
Exit codes: 0 done, 1 input rejected, 2 bad option or policy, 3 file error, 4 Whittle failed, 5 over budget.
`;
}

function formatVersion(): string {
  return isInvokedAsWasmOpt() ? `wasm-opt version ${wasmOptVersion} (whittle ${version})\n` : `whittle ${version}\n`;
}

async function optimizeFiles(inputs: string[], settings: Settings): Promise<void> {
  const { output, outputDirectory, inPlace } = settings;
  if ([output, outputDirectory, inPlace].filter(Boolean).length > 1)
    throw new ExitError("usage", "pass only one of -o, --out-dir and --in-place");
  const [first = "-"] = inputs;
  const isSingleFile = inputs.length <= 1 && !isDirectory(first);
  if (!outputDirectory && !inPlace) {
    if (isSingleFile) return optimizeSingleFile(first, settings);
    const actual = inputs.length > 1 ? inputs.join(", ") : `the directory ${first}`;
    throw new ExitError("usage", `expected one input, and got ${actual}; for several, pass --out-dir or --in-place`);
  }
  if (first === "-" || inputs.includes("-"))
    throw new ExitError("usage", "--out-dir and --in-place need files or directories");
  if (inPlace && settings.writesText) throw new ExitError("usage", "-S does not replace inputs; pass --out-dir");
  const { inputSourceMap, outputSourceMap, symbolMap, debugFile, policy, basePolicy } = settings;
  if (inputSourceMap || outputSourceMap || symbolMap || debugFile || policy.debugFileURL || basePolicy.debugFileURL) {
    if (isSingleFile && inPlace) return optimizeSingleFile(first, { ...settings, output: first });
    throw new ExitError(
      "usage",
      "a source map, a symbol map or a debug file belongs to one module; pass INPUT -o OUTPUT",
    );
  }
  return (await import("./batch.js")).optimizeBatch(inputs, settings);
}

export async function runOptimizeCommand(args: string[]): Promise<void> {
  if (args.length === 0) throw new ExitError("usage", `usage: ${usage}. See whittle --help.`);
  const settings = createDefaultSettings();
  const inputs = await parseArguments(args, { ...options, wasmOptOptions }, settings, featureOptions);
  if (settings.help) return writeStandardOutput(formatUsage());
  if (settings.version) return writeStandardOutput(formatVersion());
  return optimizeFiles(inputs, settings);
}
