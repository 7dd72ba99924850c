// The current input and policy.
import { batch, computed, effect, signal } from "@preact/signals";
import type { Policy } from "wasm-whittle";
import { defaultExample, type Example } from "../examples";
import { createId, getOutputName, type Input, readSource, type Source } from "../input";
import { type Draft, findDraft, saveDraft } from "./drafts";
import { resetNavigation, type ViewId } from "./navigation";
import { type DiscardedPolicy, getPortablePolicy, transferPolicy } from "./policy-transfer";
import { findSavedPolicy, getSavedPolicies, type SavedPolicy, savePolicy } from "./saved-policies";

export const input = signal<Input>({ ...defaultExample.source, id: createId() });
export const policy = signal<Policy>({});
/** The example that `input` was loaded from. Cleared on the first edit. */
export const example = signal<Example | undefined>(defaultExample);
/** For a component, the index of the core module to display. `undefined` selects the largest. */
export const coreModule = signal<number | undefined>(undefined);
/** An earlier input's assumptions and symbol names, which the page offers to apply to the current file. */
export const discardedPolicy = signal<DiscardedPolicy | undefined>(undefined);
export const isSourceMapCleared = signal(false);

/**
 * The policy passed to the optimizer. Defaults `sourceMapURL`, so that the output does not refer to the input's map.
 */
export const effectivePolicy = computed((): Policy => {
  const currentPolicy = policy.value;
  const mapName = `${getOutputName(input.value.name)}.map`;
  return currentPolicy.sourceMap === undefined
    ? currentPolicy
    : { ...currentPolicy, sourceMapURL: currentPolicy.sourceMapURL ?? encodeURIComponent(mapName) };
});

const moduleTemplate = `(module
  (func $answer (export "answer") (param $x i32) (result i32)
    (i32.add (i32.mul (local.get $x) (i32.const 1)) (i32.mul (i32.const 6) (i32.const 7)))))
`;

const omitUndefinedFields = (fields: Policy): Policy =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

/** Merges `change` into the policy. An `undefined` value resets a field to its default. */
export function updatePolicy(change: Policy): void {
  policy.value = omitUndefinedFields({ ...policy.value, ...change });
}

/** Incremented whenever an input is opened, so that a slow file read cannot overwrite a more recent input. */
let openCount = 0;

export function openInput(next: Input, nextPolicy: Policy, view: ViewId, sourceExample?: Example): void {
  openCount++;
  batch(() => {
    example.value = sourceExample;
    input.value = next;
    policy.value = nextPolicy;
    coreModule.value = undefined;
    discardedPolicy.value = undefined;
    isSourceMapCleared.value = false;
    resetNavigation(view, { pass: sourceExample?.pass });
  });
}

export function openExample(selectedExample: Example): void {
  openInput(
    { ...selectedExample.source, id: createId() },
    selectedExample.policy,
    selectedExample.view,
    selectedExample,
  );
}

/** Returns the current input's entry for `savePolicy`. */
function getCurrentEntry(): SavedPolicy {
  const { id, name, kind, fingerprint } = input.value;
  const saved = findSavedPolicy(id);
  return {
    inputId: id,
    name,
    // An edited text no longer has the bytes of its file.
    fingerprint: findDraft(id) ? undefined : (fingerprint ?? saved?.fingerprint),
    exampleId: example.value?.id ?? saved?.exampleId,
    isAwaited: kind === "missing",
    policy: policy.value,
  };
}

export function savePolicyOnEveryChange(): void {
  effect(() => savePolicy(getCurrentEntry()));
}

function openSource(source: Source): void {
  const { policy: nextPolicy, discarded, restored } = transferPolicy(source, getCurrentEntry(), getSavedPolicies());
  // An offer that the user has not answered outlasts any number of wrong files.
  const nextDiscarded = discarded ?? (restored ? undefined : discardedPolicy.value);
  const hadSourceMap = policy.value.sourceMap !== undefined;
  if (restored?.isAwaited) savePolicy({ ...restored, isAwaited: false });
  batch(() => {
    openInput({ ...source, id: createId() }, nextPolicy, source.kind === "text" ? "input" : "overview");
    discardedPolicy.value = nextDiscarded;
    isSourceMapCleared.value = hadSourceMap && nextPolicy.sourceMap === undefined;
  });
}

export function restoreDiscardedPolicy(): void {
  batch(() => {
    updatePolicy(discardedPolicy.value?.policy ?? {});
    discardedPolicy.value = undefined;
  });
}

export async function openFile(file: File): Promise<void> {
  const requestNumber = ++openCount;
  const source = await readSource(file);
  if (requestNumber === openCount) openSource(source);
}

export function openDraft(draft: Draft): void {
  openInput(draft, findSavedPolicy(draft.id)?.policy ?? getPortablePolicy(getCurrentEntry()), "input");
}

export function createDraft(): void {
  openDraft({ kind: "text", id: createId(), name: "module.wat", text: moduleTemplate });
}

export function editText(draft: Draft): void {
  batch(() => {
    example.value = undefined;
    input.value = draft;
    saveDraft(draft);
  });
}
