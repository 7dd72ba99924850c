import { maxTextBytes } from "../encoding.js";
import { WhittleError } from "../errors.js";

/** JSON in UTF-8. */
export type JsonBytes = Uint8Array<ArrayBuffer>;

export function decodeJson<Value>(...chunks: JsonBytes[]): Value {
  const size = chunks.reduce((sum, chunk) => sum + chunk.length, 0);
  if (size > maxTextBytes)
    throw new WhittleError({ code: "limit", message: `the report has ${size} bytes; the limit is ${maxTextBytes}` });
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return JSON.parse(chunks.map((chunk) => decoder.decode(chunk)).join(""));
}
