// Serializes the policy and the input (example id, short WAT source or file name) in the URL fragment, which is not
// sent to servers.
import { computed, signal } from "@preact/signals";
import { compressToEncodedURIComponent, decompressFromEncodedURIComponent } from "lz-string";
import * as z from "zod/mini";
import { defaultExample, examples } from "../examples";
import { createId } from "../input";
import { findDraft } from "./drafts";
import { example, input, openInput, policy } from "./input";
import { PolicySchema } from "./policy-schema";
import { findSavedPolicy } from "./saved-policies";

/** Maximum fragment length. Chat clients and issue trackers truncate much longer URLs. */
const maxHashLength = 8000;
const maxTextLength = 100_000;

const LinkSchema = z.object({
  example: z.optional(z.string()),
  text: z.optional(z.string()),
  /** File name of an input whose contents are not in the link. */
  file: z.optional(z.string()),
  policy: PolicySchema,
});

export const isLinkInvalid = signal(false);

const encodeHash = (content: object): string => `#${compressToEncodedURIComponent(JSON.stringify(content))}`;

export const link = computed((): { hash: string; hasInput: boolean } => {
  const { sourceMap, sourceMapURL, ...linkedPolicy } = policy.value;
  const currentInput = input.value;
  if (example.value) {
    const isDefault = example.value === defaultExample && Object.keys(linkedPolicy).length === 0;
    return { hash: isDefault ? "" : encodeHash({ example: example.value.id, policy: linkedPolicy }), hasInput: true };
  }
  if (currentInput.kind === "text" && currentInput.text.length <= maxTextLength) {
    const hash = encodeHash({ text: currentInput.text, policy: linkedPolicy });
    if (hash.length <= maxHashLength) return { hash, hasInput: true };
  }
  return { hash: encodeHash({ file: currentInput.name, policy: linkedPolicy }), hasInput: false };
});

export const createUrl = (hash: string): string => location.href.replace(/#.*/, "") + hash;

function decodeHash(hash: string): z.infer<typeof LinkSchema> | undefined {
  if (!hash) return { example: defaultExample.id, policy: {} };
  try {
    return LinkSchema.parse(JSON.parse(decompressFromEncodedURIComponent(decodeURIComponent(hash.slice(1)))));
  } catch {
    return undefined;
  }
}

/**
 * Opens the input in `location.hash`. After a reload, the draft and the policy that are saved under `inputId` take
 * precedence, because they are newer.
 */
export function openCurrentUrl(inputId?: string): void {
  const content = decodeHash(location.hash);
  isLinkInvalid.value = !content;
  if (!content) return;
  const { text, file = "" } = content;
  const linkedPolicy = findSavedPolicy(inputId)?.policy ?? content.policy;
  const draft = findDraft(inputId);
  const id = inputId ?? createId();
  const linkedExample = examples.find((candidate) => candidate.id === content.example);
  if (draft) openInput(draft, linkedPolicy, "input");
  else if (linkedExample) openInput({ ...linkedExample.source, id }, linkedPolicy, linkedExample.view, linkedExample);
  else if (text !== undefined) openInput({ kind: "text", id, name: "module.wat", text }, linkedPolicy, "input");
  else openInput({ kind: "missing", id, name: file }, linkedPolicy, "overview");
}
