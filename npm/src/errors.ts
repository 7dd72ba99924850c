export type ErrorCode =
  | "wrong-file"
  | "malformed"
  | "invalid"
  | "unsupported"
  | "limit"
  | "policy"
  | "target"
  | "usage"
  | "out-of-memory"
  | "timeout"
  | "aborted"
  | "disposed"
  | "engine"
  | "internal";

/** A serialized error, as the engine and the workers return it. */
export interface Failure {
  code: ErrorCode;
  message: string;
  offset?: number;
  function?: number;
  instruction?: number;
}

export class WhittleError extends Error {
  /** Set explicitly, because consoles print the class name and minification changes it. */
  static override readonly name = "WhittleError";
  override readonly name = "WhittleError";
  readonly code: ErrorCode;
  /** The byte offset of the error in the input, if applicable. */
  declare readonly offset?: number;
  /** The input index of the failing function, if applicable. */
  declare readonly function?: number;
  /** The index of the failing instruction within that function. */
  declare readonly instruction?: number;

  constructor({ code, message, ...location }: Failure, options?: { cause?: unknown }) {
    super(message, options);
    this.code = code;
    Object.assign(this, location);
  }
}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toFailure(error: unknown): Failure {
  if (!(error instanceof WhittleError)) return { code: "internal", message: getErrorMessage(error) };
  const { name: _, ...fields } = error;
  return { ...fields, message: error.message };
}
