import type { ErrorCode } from "../errors.js";

export const exitCodes = { rejected: 1, usage: 2, file: 3, internal: 4, budget: 5 } as const;

export type ExitReason = keyof typeof exitCodes;

/** An error that terminates the command with `message` and the exit code for `reason`. */
export class ExitError extends Error {
  readonly exitCode: number;

  constructor(reason: ExitReason, message: string) {
    super(message);
    this.exitCode = exitCodes[reason];
  }
}

export function getExitReason(code: ErrorCode): ExitReason {
  if (code === "policy" || code === "usage") return "usage";
  return ["wrong-file", "malformed", "invalid", "unsupported", "limit", "target"].includes(code)
    ? "rejected"
    : "internal";
}
