// Reads an input of the command: a binary module, or WAT, which is assembled first.
import { isWat } from "../encoding.js";
import { WhittleError } from "../errors.js";
import { describeFailure } from "../text.js";
import { locateError, type TextLocation } from "../wat/locations.js";
import { ExitError, getExitReason } from "./exit.js";
import { decodeFile, readExistingFile, readModule } from "./files.js";
import { isSameFile } from "./paths.js";

export interface Source {
  /** The display name in messages. */
  name: string;
  bytes: Uint8Array;
  text?: string;
}

export const getInputName = (file: string): string => (file === "-" ? "stdin" : file);

const formatLocation = (name: string, location?: TextLocation): string =>
  location ? `${name}:${location.line}:${location.column}` : name;

export async function readSource(file: string): Promise<Source> {
  const name = getInputName(file);
  const bytes = await readModule(file).catch((error: unknown) => {
    throw toExitError(error, { name });
  });
  if (!isWat(bytes)) return { name, bytes };
  const text = decodeFile(name, bytes, "rejected");
  const { assembleWat } = await import("../wat/assemble.js");
  const assembled = await assembleWat(text);
  if (assembled instanceof Uint8Array) return { name, bytes: assembled, text };
  const { message, location } = assembled;
  throw new ExitError("rejected", `${formatLocation(name, location)}: ${message}`);
}

/** Rejects overwriting a WAT input, because the output would lose its comments and identifiers. */
export function checkSourceReplaceable(
  { name, text }: Source,
  { input, output }: { input: string; output: string },
): void {
  if (text !== undefined && isSameFile(input, output))
    throw new ExitError("usage", `cannot overwrite the WAT input ${name}; pass a different output path`);
}

/** Rejects an `output` that is WAT with comments or a layout that the printer does not produce. */
export async function rejectHandWrittenOutput(output: string): Promise<void> {
  const existing = readExistingFile(output);
  if (!existing || !(isWat(existing) || /\.was?t$/i.test(output)) || existing.length === 0) return;
  const { assembleWat, toText } = await import("../wat/assemble.js");
  const text = existing.toString().replaceAll("\r\n", "\n");
  const module = await assembleWat(text);
  // The assembler can reorder custom sections, so the order of the lines is ignored.
  const sortLines = (lines: string): string => lines.split("\n").sort().join("\n");
  if (!(module instanceof Uint8Array) || sortLines(await toText(module)) !== sortLines(text))
    throw new ExitError("usage", `cannot overwrite ${output}, which is hand-written WAT; pass a different --out-dir`);
}

/** Converts a `WhittleError` to an `ExitError` with the source location. Returns any other `error` unchanged. */
export function toExitError(
  error: unknown,
  { name, bytes, text }: Pick<Source, "name"> & Partial<Source>,
  includesFileName = false,
): unknown {
  if (!(error instanceof WhittleError)) return error;
  const reason = getExitReason(error.code);
  if (reason === "usage" && !includesFileName) return new ExitError(reason, error.message);
  if (text === undefined || !bytes) return new ExitError(reason, `${name}: ${describeFailure(error)}`);
  const { location } = locateError(text, bytes, error);
  return new ExitError(reason, `${formatLocation(name, location)}: ${error.message}`);
}
