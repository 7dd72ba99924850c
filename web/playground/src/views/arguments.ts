// Parses user input into the arguments of an exported function or of a WASI command.
import { split } from "shlex";
import type { Argument } from "../workers/call-export";

const specialFloats = new Map([
  ["nan", Number.NaN],
  ["inf", Infinity],
  ["infinity", Infinity],
]);

/** Parses `text` as an integer of width `bits`. As in WAT, both signed and unsigned values are accepted. */
function parseInteger(text: string, bits: number): bigint {
  const [, sign, digits] = /^([+-]?)(\d+|0x[\da-f]+)$/.exec(text) ?? [];
  if (!digits) throw new Error("expected a whole number, such as -5 or 0xff");
  const value = sign === "-" ? -BigInt(digits) : BigInt(digits);
  if (value !== BigInt.asIntN(bits, value) && value !== BigInt.asUintN(bits, value))
    throw new Error(`it does not fit in ${bits} bits`);
  return BigInt.asIntN(bits, value);
}

function parseFloatLiteral(text: string): number {
  const [, sign, digits = ""] = /^([+-]?)([^+-].*)$/.exec(text) ?? [];
  const magnitude = specialFloats.get(digits) ?? Number(digits || Number.NaN);
  if (Number.isNaN(magnitude) && digits !== "nan") throw new Error("expected a number, such as 2.5, -1e9, inf or nan");
  return sign === "-" ? -magnitude : magnitude;
}

export const isNumberType = (type: string): boolean => /^[if](32|64)$/.test(type);

/** Parses `rawText` as a value of `type`. Throws an error with a user-facing message if it is invalid. */
export function parseArgument(type: string, rawText: string): Argument {
  const text = rawText.trim().toLowerCase().replaceAll("_", "").replace("−", "-");
  if (type === "i32") return Number(parseInteger(text, 32));
  if (type === "i64") return parseInteger(text, 64);
  if (isNumberType(type)) return parseFloatLiteral(text);
  if (text !== "null") throw new Error("the only reference that can be typed is null");
  return null;
}

/** Splits `text` into words as a POSIX shell does, without expansions. Throws a user-facing error if it is invalid. */
export function parseCommandLine(text: string): string[] {
  try {
    return split(text);
  } catch {
    throw new Error("expected a closing quote, or a character after the last backslash");
  }
}
