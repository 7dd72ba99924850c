#!/usr/bin/env node
import { util } from "./builtins.js";
import { runDiffCommand } from "./diff.js";
import { ExitError, exitCodes } from "./exit.js";
import { runReadFactsCommand, runWriteFactsCommand } from "./facts.js";
import { runInspectCommand } from "./inspect.js";
import { runOptimizeCommand } from "./optimize.js";
import { logLine } from "./terminal.js";
import { runTranslateCommand } from "./translate.js";
import { runWhyCommand } from "./why.js";

const commands = new Map<string | undefined, (args: string[]) => Promise<void>>([
  ["inspect", runInspectCommand],
  ["translate", runTranslateCommand],
  ["why", runWhyCommand],
  ["diff", runDiffCommand],
  ["read-facts", runReadFactsCommand],
  ["write-facts", runWriteFactsCommand],
]);
const args = process.argv.slice(2);
const commandPromise = commands.get(args[0])?.(args.slice(1)) ?? runOptimizeCommand(args);

// `process.exit` can deadlock with V8's compiler threads, so only `exitCode` is set.
commandPromise.catch((error: unknown) => {
  if (error instanceof ExitError) logLine(`whittle: ${error.message}`);
  else for (const line of util.inspect(error).split("\n")) logLine(line);
  process.exitCode = error instanceof ExitError ? error.exitCode : exitCodes.internal;
});
