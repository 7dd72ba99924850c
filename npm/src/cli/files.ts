// Reads the command's input files. "-" is the standard input.
import { decodeText } from "../encoding.js";
import { getErrorMessage, WhittleError } from "../errors.js";
import { checkInputSize } from "../input.js";
import { fs } from "./builtins.js";
import { ExitError, type ExitReason } from "./exit.js";

export type Contents = Uint8Array | string;

export interface OutputFile {
  file: string;
  contents: Contents;
}

/** Wraps `error` in an `ExitError`. Strips the system call and path from the message; the path may be temporary. */
export function createFileError(action: string, file: string, error: unknown): Error {
  if (error instanceof WhittleError || error instanceof ExitError) return error;
  return new ExitError(
    "file",
    `cannot ${action} ${file}: ${getErrorMessage(error).replace(/^\w+: |, \w+( '.*)?$/gs, "")}`,
  );
}

export function runFileOperation<Value>(action: string, file: string, runOperation: () => Value): Value {
  try {
    return runOperation();
  } catch (error) {
    throw createFileError(action, file, error);
  }
}

async function readStandardInput(): Promise<Uint8Array> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  try {
    for await (const chunk of process.stdin) {
      size += chunk.length;
      checkInputSize(size);
      chunks.push(chunk);
    }
  } catch (error) {
    throw createFileError("read", "the standard input", error);
  }
  return Buffer.concat(chunks);
}

export const readFile = (file: string): Buffer => runFileOperation("read", file, () => fs.readFileSync(file));

/** Returns undefined if `file` is missing, or is a directory, a device or a pipe. */
export function readExistingFile(file: string): Buffer | undefined {
  return file !== "-" && fs.existsSync(file) && fs.statSync(file).isFile() ? readFile(file) : undefined;
}

export async function readModule(file: string): Promise<Uint8Array> {
  if (file === "-") return readStandardInput();
  checkInputSize(runFileOperation("read", file, () => fs.statSync(file).size));
  return readFile(file);
}

/** Exits with `reason` if `bytes`, the contents of `file`, are not valid text. */
export function decodeFile(file: string, bytes: Uint8Array, reason: ExitReason): string {
  try {
    return decodeText(bytes);
  } catch (error) {
    throw new ExitError(reason, `${file}: ${getErrorMessage(error)}`);
  }
}

export const readText = (file: string): string => decodeFile(file, readFile(file), "usage");
