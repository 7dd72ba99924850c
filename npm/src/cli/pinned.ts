// Finds the modules in a directory whose exact bytes other files depend on.
import { getErrorMessage } from "../errors.js";
import { checkInputSize } from "../input.js";
import { encodeDigests, searchForDigests } from "../plugin/digests.js";
import { listFiles } from "../plugin/list-files.js";
import { skipReasons } from "../plugin/skip-reasons.js";
import { readUrlSection } from "../sections.js";
import { fs, path } from "./builtins.js";
import type { Task } from "./plan.js";
import { logLine } from "./terminal.js";

/** The metadata of a module. It excludes the bytes, so that only one module is in memory at a time. */
interface ModuleSummary {
  task: Task;
  digests: string[];
  debugFileName?: string;
  sourceMapName?: string;
}

const excludedDirectories = /^(node_modules|\.git)$/;

/** Returns the last segment of the URL in the custom section `section`. */
const getLinkedFileName = (module: Uint8Array, section: string): string | undefined =>
  readUrlSection(module, section)?.split(/[\\/]/).at(-1);

/** Returns undefined if `task.input` is unreadable or too large. `Batch.runTask` reports that error. */
function summarizeModule(task: Task): ModuleSummary | undefined {
  let module: Uint8Array;
  try {
    checkInputSize(fs.statSync(task.input).size);
    module = fs.readFileSync(task.input);
  } catch {
    return undefined;
  }
  return {
    task,
    digests: encodeDigests(module),
    debugFileName: getLinkedFileName(module, "external_debug_info"),
    sourceMapName: getLinkedFileName(module, "sourceMappingURL"),
  };
}

function logReadError(file: string, error: unknown): void {
  logLine(`whittle: warning: ${file} was not searched for digests of the modules: ${getErrorMessage(error)}`);
}

function searchDirectory(directory: string, modules: ModuleSummary[]): Map<Task, string> {
  const files = listFiles(directory, { excludedDirectories, onReadError: logReadError })
    .filter((file) => !file.endsWith(".wasm"))
    .map((file) => ({ name: file, path: file }));
  return searchForDigests(new Map(modules.map(({ task, digests }) => [task, digests])), files, logReadError);
}

/** Returns the reason to skip each module that another file of its directory describes or contains a digest of. */
export function findPinnedModules(tasks: Task[]): Map<Task, string> {
  const pinned = new Map<Task, string>();
  for (const [directory, directoryTasks] of Map.groupBy(tasks, (task) => task.inputDirectory)) {
    if (directory === undefined) continue;
    const modules = directoryTasks.flatMap((task) => summarizeModule(task) ?? []);
    for (const [task, fileName] of searchDirectory(directory, modules))
      pinned.set(task, skipReasons.formatPinned(fileName));
    const debugFileNames = new Set(modules.map(({ debugFileName }) => debugFileName));
    for (const { task, debugFileName, sourceMapName } of modules) {
      const name = path.basename(task.input);
      const linkedFileName = debugFileName ?? sourceMapName;
      if (name.endsWith(".debug.wasm") || debugFileNames.has(name) || debugFileNames.has(encodeURIComponent(name)))
        pinned.set(task, "it is another module's debug file");
      else if (linkedFileName && fs.existsSync(path.join(path.dirname(task.input), linkedFileName)))
        pinned.set(
          task,
          `${linkedFileName} describes its current bytes; optimize it as a single input to update that file`,
        );
    }
  }
  return pinned;
}
