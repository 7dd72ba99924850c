// Validates the file paths of a command line before any processing.
import { fs, path } from "./builtins.js";
import { ExitError } from "./exit.js";
import { runFileOperation } from "./files.js";
import { resolveLinks } from "./paths.js";
import { createBinaryOnTerminalError } from "./streams.js";
import { isTerminal, standardOutput } from "./terminal.js";

export function checkPathWritable(file: string): void {
  if (file !== "-") runFileOperation("write", file, () => fs.accessSync(path.dirname(resolveLinks(file))));
}

/** Resolves `file`, or for "-" the file that stdout is redirected to. Returns "-" for a character device. */
function getCanonicalPath(file: string): string {
  if (file !== "-") return resolveLinks(file);
  return fs.fstatSync(standardOutput).isCharacterDevice() ? file : resolveLinks("/dev/stdout");
}

/**
 * Rejects a file that appears under two keys of `roles`. Paths within one role, such as input and output, may be equal.
 */
export function checkRoles(roles: Record<string, (string | undefined)[]>): void {
  const rolesByFile = new Map<string, string>();
  for (const [role, files] of Object.entries(roles)) {
    for (const file of files.filter((candidate) => candidate !== undefined)) {
      const firstRole = rolesByFile.getOrInsert(getCanonicalPath(file), role);
      if (firstRole !== role) throw new ExitError("usage", `${file} cannot be both the ${firstRole} and the ${role}`);
    }
  }
}

/** Returns undefined if `input` is "-", so that stdin does not conflict with stdout in `checkRoles`. */
export const omitStandardInput = (input: string): string | undefined => (input === "-" ? undefined : input);

export function rejectTerminalOutput(output: string): void {
  if (output === "-" && isTerminal(standardOutput)) throw createBinaryOnTerminalError();
}
