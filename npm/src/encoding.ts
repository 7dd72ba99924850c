// Decodes the text files that the command and the playground read.

/** Returns UTF-16 if `bytes` has its byte order mark, as PowerShell's `>` output does, and otherwise UTF-8. */
function getEncoding(bytes: Uint8Array): string {
  return { "255,254": "UTF-16LE", "254,255": "UTF-16BE" }[bytes.subarray(0, 2).join()] ?? "UTF-8";
}

const decodeTextLossily = (bytes: Uint8Array): string => new TextDecoder(getEncoding(bytes)).decode(bytes);

/** Decodes the first 4096 `bytes` for format detection. Never throws. */
export const decodePrefix = (bytes: Uint8Array): string => decodeTextLossily(bytes.subarray(0, 4096));

/** Whether `bytes` start like the WebAssembly text format, in any encoding. */
export const isWat = (bytes: Uint8Array): boolean => /^\s*(\(|;;)/.test(decodePrefix(bytes).replaceAll("\0", ""));

/** V8's maximum string length. */
export const maxTextBytes = 2 ** 29 - 24;

/** Returns the text without its byte order mark. Throws an error that names the cause if `bytes` are not valid text. */
export function decodeText(bytes: Uint8Array): string {
  if (bytes.length > maxTextBytes)
    throw new Error(`the file has ${bytes.length} bytes; the limit for text is ${maxTextBytes}`);
  if (decodePrefix(bytes).slice(0, 2).includes("\0"))
    throw new Error("the file is binary, UTF-32, or UTF-16 without a byte order mark; expected UTF-8 text");
  const encoding = getEncoding(bytes);
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (cause) {
    const [validPrefix = ""] = decodeTextLossily(bytes).split("\ufffd", 1);
    const line = validPrefix.split(/\r\n?|\n/).length;
    const message = `line ${line} is not valid ${encoding}; convert the file from its encoding, such as Windows-1252, to UTF-8`;
    throw new Error(message, { cause });
  }
}
