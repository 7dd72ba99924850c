// Text formatting that the command and the plugins share.
import type { Failure } from "./errors.js";

/**
 * Escapes the characters of untrusted `text` that could move the cursor, or change the colour or direction of output.
 */
export function escapeControlCharacters(text: string): string {
  const escapeCharacter = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{Control}\p{Bidi_Control}\p{Zl}\p{Zp}]/gu, escapeCharacter);
}

export const formatLines = (lines: string[]): string => `${lines.map(escapeControlCharacters).join("\n")}\n`;

/** Like `escapeControlCharacters`, but preserves line feeds. */
export const escapeMultilineText = (text: string): string => text.replace(/[^\n -~]+/g, escapeControlCharacters);

/** The escapes of `escapeControlCharacters` are valid JSON, so the result parses to `value`. */
export const formatJson = (value: unknown): string => `${escapeMultilineText(JSON.stringify(value, null, 2))}\n`;

/** Adds thousands separators. `toLocaleString` takes longer to initialize than a small module takes to optimize. */
export function formatInteger(count: number): string {
  return String(count).replace(/\B(?=(\d{3})+$)/g, ",");
}

export function describeSizes(before: number, after: number): string {
  const percent = (100 * (after - before)) / before;
  return `${formatInteger(before)} → ${formatInteger(after)} bytes (${percent > 0 ? "+" : ""}${percent.toFixed(1)}%)`;
}

export function describeFailure(failure: Failure): string {
  const locations = [
    ...(failure.function === undefined ? [] : [`function ${failure.function}`]),
    ...(failure.offset ? [`offset 0x${failure.offset.toString(16)}`] : []),
  ];
  return locations.length === 0 ? failure.message : `${failure.message} (${locations.join(", ")})`;
}
