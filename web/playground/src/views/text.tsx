import type { JSX } from "preact";
import { TextEditor } from "../code/text-editor";
import { createDraft, editText, input } from "../state/input";
import { status } from "../state/run";
import { EmptyState } from "../widgets/controls";

export function TextView(): JSX.Element {
  const source = input.value;
  const currentStatus = status.value;
  if (source.kind !== "text") {
    return (
      <EmptyState>
        {source.kind === "binary" && <p>This input is a binary. Its code is under Functions, one at a time.</p>}
        <button type="button" onClick={createDraft}>
          Write a module in the text format
        </button>
      </EmptyState>
    );
  }
  return (
    <TextEditor
      id={source.id}
      text={source.text}
      failure={currentStatus.kind === "failed" ? currentStatus.failure : undefined}
      onChange={(text) => editText({ ...source, text })}
    />
  );
}
