import { WhittleError } from "./errors.js";

/** Throws if `options` has a key that is not in `validNames`, so that a misspelled option is not silently ignored. */
export function rejectUnknownOptions(options: object, validNames: string[]): void {
  const unknown = Object.keys(options).find((name) => !validNames.includes(name));
  if (unknown === undefined) return;
  const message = `Whittle has no option "${unknown}"; the valid options are ${validNames.join(", ")}`;
  throw new WhittleError({ code: "usage", message });
}
