// Writes to the standard output, devices and pipes.
import { escapeMultilineText } from "../text.js";
import { fs, util } from "./builtins.js";
import { ExitError } from "./exit.js";
import { type Contents, createFileError } from "./files.js";
import { isTerminal, standardOutput } from "./terminal.js";

export const createBinaryOnTerminalError = (): ExitError =>
  new ExitError("usage", "a module is not written to a terminal; pass -o FILE");

/** Returns `contents`. If `descriptor` is a terminal, escapes control characters, and throws for binary data. */
function prepareContents(descriptor: number, contents: Contents): Contents {
  if (!isTerminal(descriptor)) return contents;
  if (typeof contents !== "string") throw createBinaryOnTerminalError();
  return escapeMultilineText(contents);
}

export async function writeStandardOutput(contents: Contents): Promise<void> {
  const stats = fs.fstatSync(standardOutput);
  const prepared = prepareContents(standardOutput, contents);
  try {
    // On a file, `process.stdout` does not report a partial write. A pipe, a socket or a terminal may be non-blocking.
    if (stats.isFIFO() || stats.isSocket() || isTerminal(standardOutput))
      await new Promise<void>((resolve, reject) => {
        process.stdout.once("error", reject).write(prepared, (error) => error || resolve());
      });
    else await util.promisify(fs.writeFile)(standardOutput, prepared);
  } catch (error) {
    throw createFileError("write", "the standard output", error);
  }
}

export async function writeStream(file: string, contents: Contents): Promise<void> {
  if (file === "-") return writeStandardOutput(contents);
  try {
    await using handle = await fs.promises.open(file, "w");
    await handle.writeFile(prepareContents(handle.fd, contents));
  } catch (error) {
    throw createFileError("write", file, error);
  }
}
