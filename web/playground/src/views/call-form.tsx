// The inputs of a call, and the buttons that start and stop it. Module code runs only on form submission.
import type { Signal } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import type { ExportedFunction } from "wasm-whittle";
import { getErrorMessage } from "../format";
import { type Calls, startCalls } from "../state/calls";
import { getPersistentSignal } from "../state/persistent-signal";
import type { RunResult } from "../state/run";
import { Checkbox } from "../widgets/controls";
import { hasWasiImport } from "../workers/wasi-imports";
import { isNumberType, parseArgument, parseCommandLine } from "./arguments";
import { CallResults } from "./call-results";

interface TextFieldProps {
  text: Signal<string>;
  isWide?: boolean;
  isMultiline?: boolean;
  placeholder?: string;
  children: ComponentChildren;
}

function TextField({ text, isWide, isMultiline, placeholder, children }: TextFieldProps): JSX.Element {
  const commonProps = {
    placeholder,
    autocomplete: "off",
    spellcheck: false,
    value: text.value,
    onInput: (event: { currentTarget: { value: string } }) => (text.value = event.currentTarget.value),
  };
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: both branches of the conditional are controls
    <label class={isWide ? "field wide" : "field"}>
      <span class="label">{children}</span>
      {isMultiline ? <textarea rows={3} {...commonProps} /> : <input type="text" {...commonProps} />}
    </label>
  );
}

/** Returns the result of `parse`. Prefixes the message of its error with `label`. */
function parseField<Value>(label: string, parse: () => Value): Value {
  try {
    return parse();
  } catch (cause) {
    throw new Error(`${label}: ${getErrorMessage(cause)}.`, { cause });
  }
}

export function CallForm({ runResult, exported }: { runResult: RunResult; exported: ExportedFunction }): JSX.Element {
  const [calls, setCalls] = useState<Calls>();
  const [error, setError] = useState<string>();
  useLayoutEffect(() => calls?.stop, [calls]);
  const { imports } = runResult.inspections.input;
  const withJavaScript = getPersistentSignal("run JavaScript", false);
  const commandLine = getPersistentSignal("command line", "");
  const stdin = getPersistentSignal("standard input", "");
  const parameters = exported.params.map((type, index) => ({
    type,
    label: `Argument ${index + 1}`,
    text: getPersistentSignal(`argument ${index} ${type} ${exported.name}`, isNumberType(type) ? "16" : "null"),
  }));
  const isRunning = [calls?.input, calls?.output, calls?.translation].some(
    (call) => call?.value.completion === "running",
  );

  /** Called on every edit, so that a result is never shown beside inputs that did not produce it. */
  function clearResult(): void {
    setCalls(undefined);
    setError(undefined);
  }

  function submitCall(event: SubmitEvent): void {
    event.preventDefault();
    clearResult();
    try {
      const args = parameters.map(({ type, label, text }) => parseField(label, () => parseArgument(type, text.value)));
      const argv = [runResult.name, ...parseField("Command-line arguments", () => parseCommandLine(commandLine.value))];
      const request = { imports, name: exported.name, args, argv, stdin: stdin.value };
      setCalls(startCalls(runResult, request, withJavaScript.value));
    } catch (cause) {
      setError(getErrorMessage(cause));
    }
  }

  if ([...exported.params, ...exported.results].includes("v128"))
    return <p>JavaScript cannot call a function that takes or gives a v128.</p>;
  return (
    <>
      <Checkbox
        label="Also run as JavaScript"
        hint="Translates the output, as for a host where WebAssembly is off."
        checked={withJavaScript.value}
        onChange={(checked) => {
          withJavaScript.value = checked;
          clearResult();
        }}
      />
      <form class="call" onSubmit={submitCall} onInput={clearResult}>
        {hasWasiImport(imports, "args_get") && (
          <TextField text={commandLine} isWide placeholder={'--name "two words"'}>
            Command-line arguments
          </TextField>
        )}
        {hasWasiImport(imports, "fd_read") && (
          <TextField text={stdin} isWide isMultiline>
            Standard input
          </TextField>
        )}
        {parameters.map(({ type, label, text }) => (
          <TextField key={label} text={text}>
            {label} <code>{type}</code>
          </TextField>
        ))}
        <div class="buttons">
          <button type="submit" class="primary">
            {withJavaScript.value ? "Run all three" : "Run both"}
          </button>
          {/* A button that is removed or `disabled` loses the keyboard focus. */}
          <button type="button" aria-disabled={!isRunning} onClick={() => calls?.stop()}>
            Stop
          </button>
        </div>
      </form>
      {error && (
        <p class="error" role="alert">
          {error}
        </p>
      )}
      {calls && (
        <CallResults
          calls={calls}
          hasChangedFrames={runResult.report.rewrites.some(({ pass }) => pass === "stack-slots")}
        />
      )}
    </>
  );
}
