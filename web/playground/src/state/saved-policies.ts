// The last policy of each input. They are saved in `sessionStorage`, so they persist across reloads.
import type { Policy } from "wasm-whittle";
import * as z from "zod/mini";
import { PolicySchema } from "./policy-schema";

export interface SavedPolicy {
  inputId: string;
  name: string;
  /** Hash of the file that the input was read from. */
  fingerprint?: string;
  /** The example that the input was loaded from, even if its text has been edited since. */
  exampleId?: string;
  /** Whether a link or a reload has asked for this file, and it has not been opened yet. */
  isAwaited: boolean;
  policy: Policy;
}

const storageKey = "whittle-policies";
const SavedPoliciesSchema = z.array(
  z.object({
    inputId: z.string(),
    name: z.string(),
    fingerprint: z.optional(z.string()),
    exampleId: z.optional(z.string()),
    isAwaited: z.boolean(),
    policy: PolicySchema,
  }),
);

function loadSavedPolicies(): SavedPolicy[] {
  try {
    return SavedPoliciesSchema.parse(JSON.parse(sessionStorage.getItem(storageKey) ?? "[]"));
  } catch {
    return [];
  }
}

/** Ordered from the most recently used. */
let savedPolicies = loadSavedPolicies();

export const getSavedPolicies = (): readonly SavedPolicy[] => savedPolicies;

export const findSavedPolicy = (inputId: string | undefined): SavedPolicy | undefined =>
  savedPolicies.find((saved) => saved.inputId === inputId);

export function savePolicy(saved: SavedPolicy): void {
  savedPolicies = [saved, ...savedPolicies.filter(({ inputId }) => inputId !== saved.inputId)];
  // A source map could exhaust the quota, which the drafts share.
  const json = JSON.stringify(savedPolicies, (key, value: unknown) => (key === "sourceMap" ? undefined : value));
  try {
    sessionStorage.setItem(storageKey, json);
  } catch {
    // `sessionStorage` is over quota or disabled. Remove the outdated copy, so that a reload uses the URL's policy.
    try {
      sessionStorage.removeItem(storageKey);
    } catch {}
  }
}
