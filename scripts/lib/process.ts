// Runs programs from the scripts.
import { spawnSync } from "node:child_process";
import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

export const root = join(import.meta.dirname, "../..");

export function exitWithError(message: string): never {
  console.error(message);
  process.exit(1);
}

function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

export function findOnPath(program: string): string | undefined {
  return (process.env.PATH ?? "")
    .split(delimiter)
    .map((directory) => join(directory, program))
    .find(isExecutable);
}

export function prependToPath(directory: string): void {
  process.env.PATH = directory + delimiter + process.env.PATH;
}

/** Runs `program` at the root of the repository, and exits with its status if it fails. */
export function runProgram(program: string, ...args: string[]): void {
  // `npm pack` prints the tarball's name on the standard output.
  const stdout = process.env.npm_lifecycle_event === "prepare" ? process.stderr : process.stdout;
  const { status, error } = spawnSync(program, args, { cwd: root, stdio: ["inherit", stdout, "inherit"] });
  if (error) exitWithError(`Could not run ${program} (${error.message}); install it, or see docs/building.md.`);
  if (status !== 0) process.exit(status ?? 1);
}

/** Returns the trimmed standard output of `program`, or "" if it cannot start. */
export function readOutput(program: string, ...args: string[]): string {
  return spawnSync(program, args, { cwd: root, encoding: "utf8" }).stdout?.trim() ?? "";
}

/** Runs the `steps` that the command line names, or else `defaults`. */
export async function runSteps(steps: Record<string, () => unknown>, defaults = Object.keys(steps)): Promise<void> {
  const names = process.argv.length > 2 ? process.argv.slice(2) : defaults;
  const unknown = names.find((name) => !Object.hasOwn(steps, name));
  if (unknown) exitWithError(`There is no step "${unknown}"; the steps are ${Object.keys(steps).join(", ")}.`);
  for (const name of names) await steps[name]?.();
}
