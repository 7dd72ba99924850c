import type { JSX } from "preact";
import { examples } from "../examples";
import { formatCount } from "../format";
import { drafts, findDraft } from "../state/drafts";
import { createDraft, example, input, openDraft, openExample, openFile } from "../state/input";
import { FileButton } from "../widgets/controls";

export function InputPanel(): JSX.Element {
  function selectInput(id: string): void {
    const selectedExample = examples.find((candidate) => candidate.id === id);
    const draft = findDraft(id);
    if (selectedExample) openExample(selectedExample);
    else if (draft) openDraft(draft);
  }
  const isDraft = drafts.value.some(({ id }) => id === input.value.id);
  return (
    <section class="input-panel" aria-labelledby="input-heading">
      <h2 id="input-heading">Input</h2>
      <div class="buttons">
        <FileButton label="Open a file" primary onFile={openFile} />
        <button type="button" onClick={createDraft}>
          Write text
        </button>
      </div>
      <p class="hint drop-hint">Or drop a .wasm or .wat file anywhere.</p>
      <div class="field">
        <label for="example">Example</label>
        <select
          id="example"
          // Prevents the browser from restoring the previous selection after a reload.
          autocomplete="off"
          value={example.value?.id ?? (isDraft ? input.value.id : "")}
          onChange={(event) => selectInput(event.currentTarget.value)}
        >
          <option value="" disabled>
            Choose one…
          </option>
          {examples.map(({ id, title }) => (
            <option key={id} value={id}>
              {title}
            </option>
          ))}
          {drafts.value.length > 0 && (
            <optgroup label="Your texts">
              {drafts.value.map(({ id, name, text }, index) => (
                <option key={id} value={id}>
                  {index + 1}. {name}, {formatCount(text.split("\n").length, "line")}
                </option>
              ))}
            </optgroup>
          )}
        </select>
        {example.value && <p class="hint">{example.value.summary}</p>}
      </div>
    </section>
  );
}
