// whittle INPUT -o OUTPUT
import { getCodeSize } from "../engine/code-size.js";
import { getPackagedThreadScriptURL, getThreadCount, initialize } from "../engine/module.js";
import { prestartWorkerThreads } from "../engine/thread-pool.js";
import { optimize } from "../optimize.js";
import { formatJson } from "../text.js";
import { checkPathWritable, checkRoles, omitStandardInput, rejectTerminalOutput } from "./checks.js";
import { ExitError, exitCodes } from "./exit.js";
import * as job from "./job.js";
import { ModuleFiles, type ModulePaths } from "./module-files.js";
import type { Settings } from "./settings.js";
import { checkSourceReplaceable, readSource, type Source, toExitError } from "./source.js";
import * as terminal from "./terminal.js";
import { writeFiles } from "./write.js";

export const usage = "whittle INPUT -o OUTPUT [OPTION...]";

function resolveOutputPath(input: string, settings: Settings): string {
  const output = settings.output ?? (input === "-" ? "-" : "");
  if (input === "-" && terminal.isTerminal(terminal.standardInput))
    throw new ExitError("usage", `no input; usage: ${usage}. See whittle --help.`);
  if (!output) throw new ExitError("usage", `no output; usage: ${usage}. To replace the input, pass --in-place.`);
  if (!settings.writesText) rejectTerminalOutput(output);
  if (settings.outputSourceMap && !settings.inputSourceMap)
    throw new ExitError("usage", "--output-source-map needs --input-source-map, the map to rewrite");

  // Only the output module may overwrite the input, and only the output source map may overwrite the input source map.
  const { inputSourceMap, outputSourceMap, symbolMap, debugFile, report, policyFile } = settings;
  checkRoles({
    module: [omitStandardInput(input), output],
    "source map": [inputSourceMap, outputSourceMap],
    "symbol map": [symbolMap],
    "debug file": [debugFile],
    report: [report],
    policy: [policyFile],
  });
  for (const file of [output, outputSourceMap, symbolMap, debugFile, report]) if (file) checkPathWritable(file);
  return output;
}

async function startEngine(module: Uint8Array, { threads }: Settings): Promise<void> {
  prestartWorkerThreads(getCodeSize(module), getThreadCount({ threads }), getPackagedThreadScriptURL());
  await initialize({ threads });
}

async function optimizeSource(paths: ModulePaths, source: Source, settings: Settings): Promise<void> {
  const { name, bytes: original } = source;
  const files = new ModuleFiles(source, paths, settings);
  await startEngine(original, settings);
  const runOptimization = (onProgress?: (progress: number) => void) => optimize(original, files.policy, { onProgress });
  const result = files.finalizeResult(
    await (job.isInteractive(settings) ? terminal.runWithProgressBar(runOptimization) : runOptimization()),
  );
  const { bytes, report } = result;
  const sizes = await job.measureModuleSizes(original, bytes, settings);

  const outputs = await files.getOutputs(result);
  if (settings.report) outputs.push({ file: settings.report, contents: formatJson({ ...report, sizes }) });
  await writeFiles(outputs);
  for (const warning of files.getWarnings(report, outputs)) terminal.logWarning(warning);
  if (!settings.quiet)
    terminal.logLine(`${name}: ${job.describeResult(original.length, bytes.length, files.preservesNames)}`);
  job.logCompressedSizes(sizes, settings);
  job.logTimings(report);
  if (await job.reportBudgetOverruns(name, bytes, sizes, settings)) process.exitCode = exitCodes.budget;
}

export async function optimizeSingleFile(input: string, settings: Settings): Promise<void> {
  const output = resolveOutputPath(input, settings);
  const source = await readSource(input);
  checkSourceReplaceable(source, { input, output });
  if (job.isTextOutput(output, settings) && (settings.outputSourceMap || settings.debugFile))
    throw new ExitError("usage", `a source map or a debug file requires a binary output; ${output} is WAT`);
  await optimizeSource({ input, output }, source, settings).catch((error: unknown) => {
    throw toExitError(error, source);
  });
}
