import type { ErrorCode } from "wasm-whittle";
import type { TextLocation } from "../../../npm/src/wat/locations.js";

export type { TextLocation };

/** The error of a run that produced no output. */
export interface Failure {
  message: string;
  /** Line and column of the error, if the input is WAT. */
  location?: TextLocation;
  /** `code`, `offset`, `function` and `instruction` are copied from the `WhittleError`. */
  code?: ErrorCode;
  offset?: number;
  function?: number;
  instruction?: number;
  /** Identifier of `function` in the WAT source. */
  functionName?: string;
}
