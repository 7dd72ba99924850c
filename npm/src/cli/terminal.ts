// Logging and progress output, all to the standard error.
import { escapeControlCharacters } from "../text.js";
import { fs } from "./builtins.js";

export const [standardInput, standardOutput, standardError] = [0, 1, 2];

/** Calls `fstat` first, so that non-interactive runs do not load Node's stream modules. */
export function isTerminal(descriptor: number): boolean {
  return fs.fstatSync(descriptor).isCharacterDevice() && process.getBuiltinModule("node:tty").isatty(descriptor);
}

/** Writes synchronously, because the engine blocks the event loop during a job. */
function writeStandardError(text: string): void {
  try {
    fs.writeSync(standardError, text);
  } catch {
    // A closed standard error must not prevent the output file from being written.
  }
}

export function logLine(line: string): void {
  writeStandardError(`${escapeControlCharacters(line)}\n`);
}

export function logWarning(message: string): void {
  logLine(`whittle: warning: ${message}`);
}

/** Runs `runOperation` with a progress bar, which it updates by calling `onProgress` with a fraction from 0 to 1. */
export async function runWithProgressBar<Value>(
  runOperation: (onProgress: (progress: number) => void) => Promise<Value>,
): Promise<Value> {
  const width = 30;
  let lastPercent = -1;
  try {
    return await runOperation((progress) => {
      const percent = Math.floor(100 * progress);
      if (percent !== lastPercent)
        writeStandardError(`\r[${"#".repeat(Math.floor(width * progress)).padEnd(width, "-")}] ${percent}%`);
      lastPercent = percent;
    });
  } finally {
    writeStandardError(`\r${" ".repeat(width + "[] 100%".length)}\r`);
  }
}
