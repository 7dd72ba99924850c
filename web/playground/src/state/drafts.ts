// WAT sources that the user has edited. They are saved in `sessionStorage`, so they persist across reloads.
import { signal } from "@preact/signals";
import * as z from "zod/mini";
import type { Input } from "../input";

export type Draft = Extract<Input, { kind: "text" }>;

const storageKey = "whittle-drafts";
const DraftsSchema = z.array(z.object({ kind: z.literal("text"), id: z.string(), name: z.string(), text: z.string() }));

function loadDrafts(): Draft[] {
  try {
    return DraftsSchema.parse(JSON.parse(sessionStorage.getItem(storageKey) ?? "[]"));
  } catch {
    return [];
  }
}

export const drafts = signal(loadDrafts());

export const findDraft = (id: string | undefined): Draft | undefined =>
  drafts.peek().find((candidate) => candidate.id === id);

const confirmUnload = (event: Event): void => event.preventDefault();

export function saveDraft(draft: Draft): void {
  const previousDrafts = drafts.peek();
  drafts.value = findDraft(draft.id)
    ? previousDrafts.map((candidate) => (candidate.id === draft.id ? draft : candidate))
    : [...previousDrafts, draft];
  try {
    sessionStorage.setItem(storageKey, JSON.stringify(drafts.peek()));
    removeEventListener("beforeunload", confirmUnload);
  } catch {
    // `sessionStorage` is over quota or disabled, so unloading would lose the draft.
    addEventListener("beforeunload", confirmUnload);
  }
}
