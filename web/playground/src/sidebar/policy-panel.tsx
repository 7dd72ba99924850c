// Controls for the policy fields. Fields with default values are omitted, which keeps links and snippets short.
import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import type { Level, Policy } from "wasm-whittle";
import { decodeText } from "../../../../npm/src/encoding.js";
import { getErrorMessage } from "../format";
import { readBytes } from "../input";
import { policy, updatePolicy } from "../state/input";
import { Checkbox, Field, FileButton, SegmentedControl } from "../widgets/controls";
import { Assumptions, countAssumptions } from "./assumptions";
import { Lowerings, TargetField } from "./lowering";
import { PassSwitches } from "./pass-switches";

const levelHints: Record<Level, string> = {
  O0: "Only what the other fields ask for.",
  O1: "A quick clean-up.",
  O2: "Optimizes for speed, even where the code grows.",
  O3: "Optimizes for speed, with more inlining.",
  Os: "Optimizes for compressed size, without giving up speed.",
  Oz: "Optimizes for file size. The compressed size is often larger than at Os.",
};

function Group(props: { title: string; count: number; isRisky?: boolean; children: ComponentChildren }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  return (
    <details class="group" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {props.title}
        {props.isRisky && <span class="badge risky">risky</span>}
        {props.count > 0 && <span class="count">{props.count} set</span>}
      </summary>
      {isOpen && props.children}
    </details>
  );
}

function NameList(props: {
  field: "keepExports" | "dropExports" | "noInline" | "stripSections";
  label: string;
  hint: string;
}): JSX.Element {
  function commitNames(text: string): void {
    const names = text
      .split("\n")
      .map((name) => name.trim())
      .filter(Boolean);
    updatePolicy({ [props.field]: names.length > 0 ? names : undefined });
  }
  const value = policy.value[props.field]?.join("\n") ?? "";
  return <Field label={props.label} hint={props.hint} isMultiline value={value} onCommit={commitNames} />;
}

function SourceMap(): JSX.Element {
  const [readError, setReadError] = useState<string>();
  async function addSourceMap(file: File): Promise<void> {
    try {
      updatePolicy({ sourceMap: decodeText(await readBytes(file)) });
      setReadError(undefined);
    } catch (error) {
      setReadError(`${file.name}: ${getErrorMessage(error)}`);
    }
  }
  if (policy.value.sourceMap === undefined) {
    return (
      <div class="field">
        <FileButton label="Add a source map" onFile={addSourceMap} />
        <p class={readError ? "error" : "hint"} aria-live="polite">
          {readError ?? "The input's map is rewritten for the output."}
        </p>
      </div>
    );
  }
  return (
    <>
      <Field
        label="Source map URL"
        hint="Where the output's map will be served. By default, beside the output."
        value={policy.value.sourceMapURL ?? ""}
        onCommit={(url) => updatePolicy({ sourceMapURL: url.trim() || undefined })}
      />
      <button type="button" onClick={() => updatePolicy({ sourceMap: undefined, sourceMapURL: undefined })}>
        Remove the source map
      </button>
    </>
  );
}

export function PolicyPanel(): JSX.Element {
  const currentPolicy = policy.value;
  const level = currentPolicy.level ?? "Os";
  const isDefault = Object.keys(currentPolicy).length === 0;
  const countSetFields = (...fields: (keyof Policy)[]) => fields.filter((field) => field in currentPolicy).length;
  // Starts collapsed on narrow screens, where the controls would push the result out of the viewport.
  const [startsOpen] = useState(() => matchMedia("(min-width: 56rem)").matches);
  return (
    <details class="policy-panel" open={startsOpen}>
      <summary>
        <h2>Policy</h2>
        {countAssumptions(currentPolicy) > 0 && <span class="badge risky">makes assumptions</span>}
        <span class="count">{level}</span>
      </summary>
      <div class="field">
        <SegmentedControl
          label="Level"
          describedBy="level-hint"
          options={(Object.keys(levelHints) as Level[]).map((name) => [name, name])}
          value={level}
          onChange={(selected) => updatePolicy({ level: selected === "Os" ? undefined : selected })}
        />
        <p id="level-hint" class="hint">
          {levelHints[level]}
        </p>
      </div>
      {level === "Oz" && (
        <Checkbox
          label="Outline everything"
          hint="Outline wherever that saves bytes, even where the calls slow the program."
          checked={currentPolicy.outline === "all"}
          onChange={(isChecked) => updatePolicy({ outline: isChecked ? "all" : undefined })}
        />
      )}
      <Checkbox
        label="Converge"
        hint={
          level === "O0" ? "This has no effect at O0." : "Optimize again while the output shrinks, up to ten rounds."
        }
        checked={currentPolicy.converge ?? false}
        onChange={(isChecked) => updatePolicy({ converge: isChecked || undefined })}
      />
      <TargetField />
      <Group title="Assumptions" count={countAssumptions(currentPolicy)} isRisky>
        <Assumptions />
      </Group>
      <Group title="Lowering" count={currentPolicy.lower?.length ?? 0}>
        <Lowerings />
      </Group>
      <Group title="Exports and sections" count={countSetFields("keepExports", "dropExports", "stripSections")}>
        <NameList
          field="keepExports"
          label="Exports to keep"
          hint={
            currentPolicy.keepExports?.length === 0
              ? "No export is kept. Enter one to a line, or tick them in Overview."
              : "One to a line. The others are removed, with the code that only they needed. Empty keeps all."
          }
        />
        <NameList field="dropExports" label="Exports to drop" hint="One to a line. A * matches any text." />
        <NameList field="stripSections" label="Custom sections to drop" hint="One to a line, such as producers." />
      </Group>
      <Group title="Debugging" count={countSetFields("debug", "noInline", "sourceMap", "report")}>
        <Checkbox
          label="Keep names"
          hint="Keep the input's name section, for readable stack traces."
          checked={currentPolicy.debug === "names" || currentPolicy.debug === "lines"}
          onChange={(isChecked) => updatePolicy({ debug: isChecked ? "names" : undefined })}
        />
        <Checkbox
          label="Keep lines"
          hint="Names, and the files, lines and frames of the input's DWARF."
          checked={currentPolicy.debug === "lines"}
          onChange={(isChecked) => updatePolicy({ debug: isChecked ? "lines" : "names" })}
        />
        <NameList
          field="noInline"
          label="Functions not to inline"
          hint="One to a line, as in the name section or an export, not demangled. Each keeps its own frame."
        />
        <Checkbox
          label="Full report"
          hint="Record every rewrite, as most views need. Without it, a run is faster and only counts them."
          checked={currentPolicy.report !== "summary"}
          onChange={(isChecked) => updatePolicy({ report: isChecked ? undefined : "summary" })}
        />
        <SourceMap />
      </Group>
      <Group title="Passes" count={currentPolicy.disable?.length ?? 0}>
        <PassSwitches />
      </Group>
      <button
        type="button"
        class="reset"
        // A button with `disabled` would lose the focus.
        aria-disabled={isDefault}
        onClick={isDefault ? undefined : () => (policy.value = {})}
      >
        Reset the policy
      </button>
    </details>
  );
}
