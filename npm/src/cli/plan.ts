// Computes the input and output paths for `whittle INPUT... --out-dir DIRECTORY` and `--in-place`.
import { fs, path } from "./builtins.js";
import { checkRoles } from "./checks.js";
import { ExitError } from "./exit.js";
import { runFileOperation } from "./files.js";
import { isDirectory, resolveLinks } from "./paths.js";
import type { Settings } from "./settings.js";
import { logWarning } from "./terminal.js";

export interface Task {
  input: string;
  output: string;
  size: number;
  /** The directory argument in which `input` was found. Undefined if `input` itself was an argument. */
  inputDirectory?: string;
}

const isInsideDirectory = (file: string, directory: string): boolean =>
  resolveLinks(file).startsWith(resolveLinks(directory) + path.sep);

/** Returns the size of `file` in bytes, or 0 if it does not exist. `Batch.runTask` reports that error. */
const getFileSize = (file: string): number => (fs.existsSync(file) ? fs.statSync(file).size : 0);

/**
 * Yields the .wasm files below `directory`, except in node_modules, hidden directories and links to directories.
 * An unreadable subdirectory is yielded too, so that its task fails with the read error and the other tasks run.
 */
function* findModules(directory: string): Generator<string> {
  for (const entry of fs.readdirSync(directory, { withFileTypes: true })) {
    const file = path.join(directory, entry.name);
    if (entry.isDirectory()) {
      try {
        if (!/^(\.|node_modules$)/.test(entry.name)) yield* findModules(file);
      } catch {
        yield file;
      }
    } else if (entry.name.endsWith(".wasm")) {
      if (entry.isFile() || (fs.existsSync(file) && fs.statSync(file).isFile())) yield file;
      else logWarning(`${file} was skipped, because it does not resolve to a regular file`);
    }
  }
}

function createTasks(input: string, { outputDirectory, writesText }: Settings): Task[] {
  const createTask = (file: string, name: string, inputDirectory?: string): Task => ({
    input: file,
    output: outputDirectory
      ? path.join(outputDirectory, name.replace(/\.was?[mt]$/i, writesText ? ".wat" : ".wasm"))
      : file,
    size: getFileSize(file),
    inputDirectory,
  });
  if (!isDirectory(input)) return [createTask(input, path.basename(input))];
  // Exclude files in `outputDirectory`, which an earlier run wrote.
  const containsOutputs = outputDirectory !== undefined && isInsideDirectory(outputDirectory, input);
  const modules = runFileOperation("read", input, () => [...findModules(input)])
    .filter((file) => !(containsOutputs && isInsideDirectory(file, outputDirectory)))
    .sort();
  if (modules.length === 0) throw new ExitError("file", `${input} has no .wasm files`);
  return modules.map((file) => createTask(file, path.relative(input, file), input));
}

export function planTasks(inputs: string[], settings: Settings): Task[] {
  const tasksByOutput = new Map<string, Task>();
  for (const task of inputs.flatMap((input) => createTasks(input, settings))) {
    const first = tasksByOutput.getOrInsert(resolveLinks(task.output), task);
    if (resolveLinks(first.input) !== resolveLinks(task.input))
      throw new ExitError("usage", `${first.input} and ${task.input} would both be written to ${task.output}`);
  }
  const tasks = [...tasksByOutput.values()];
  for (const { input } of tasks) {
    const writer = tasksByOutput.get(resolveLinks(input));
    if (writer && resolveLinks(writer.input) !== resolveLinks(input))
      throw new ExitError("usage", `the output of ${writer.input} would replace the input ${input}`);
  }
  checkRoles({
    module: tasks.flatMap(({ input, output }) => [input, output]),
    report: [settings.report],
    policy: [settings.policyFile],
  });
  return tasks;
}
