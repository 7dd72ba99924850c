// Assembles and prints the text format with wasm-tools. The command and the playground load this module on demand.
import { parse, print } from "@bytecodealliance/jco-transpile/wasm-tools";
import { getErrorMessage } from "../errors.js";
import { getTextLocation, type TextLocation } from "./locations.js";

export interface TextError {
  message: string;
  location?: TextLocation;
}

/** Converts an offset in the UTF-8 encoding of `source` to a location. */
function locateByte(source: string, offset: number): TextLocation {
  const prefix = new TextDecoder().decode(new TextEncoder().encode(source).subarray(0, offset));
  return getTextLocation(source, prefix.length);
}

/**
 * Parses the Rust `Debug` output that is the library's only error format. Its column is a display width, so the byte
 * offset is used instead.
 */
function parseError(source: string, text: string): TextError {
  const [, offset] = /.*span: Span \{ offset: (\d+) \}, kind: /s.exec(text) ?? [];
  const [, parserMessage, lexerError] = /.*\}, kind: (?:Custom\("(.*)"\)|Lex\((\w+))/s.exec(text) ?? [];
  const message =
    parserMessage?.replace(/\\(.)/g, "$1") ?? lexerError?.replace(/\B[A-Z]/g, " $&").toLowerCase() ?? text;
  return { message, location: offset ? locateByte(source, Number(offset)) : undefined };
}

/** Assembles `text`, or returns a `TextError` if it is invalid. Rejects only if wasm-tools fails to load. */
export async function assembleWat(text: string): Promise<Uint8Array<ArrayBuffer> | TextError> {
  await parse("(module)");
  try {
    return new Uint8Array(await parse(text));
  } catch (error) {
    return parseError(text, getErrorMessage(error));
  }
}

export const toText: (module: Uint8Array) => Promise<string> = print;
