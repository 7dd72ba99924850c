// Selects the export to call on the input, the output and optionally the translation.
import type { JSX } from "preact";
import { formatCount } from "../format";
import { getPersistentSignal } from "../state/persistent-signal";
import type { RunResult } from "../state/run";
import { EmptyState } from "../widgets/controls";
import { isWasiImport } from "../workers/wasi-imports";
import { CallForm } from "./call-form";

/** Describes how the module is instantiated before `exportName` is called. */
function describeHost({ input, output }: RunResult["inspections"], exportName: string): string {
  const stubCount = input.imports.filter((entry) => !isWasiImport(entry)).length;
  const [initializesInput, initializesOutput] = [input, output].map(
    ({ exportedFunctions }) =>
      exportName !== "_initialize" && exportedFunctions.some(({ name }) => name === "_initialize"),
  );
  return [
    "Calls an export on a new instance of the input and of the output, each in a worker that can be stopped.",
    initializesOutput && "It calls _initialize first.",
    initializesInput && !initializesOutput && "Only the input is initialized, since the policy drops _initialize.",
    input.imports.some(isWasiImport) &&
      "WASI gives each version an empty file system, a simulated clock and the same random bytes.",
    stubCount > 0 &&
      `Stubs stand in for ${formatCount(stubCount, "import")}: a function logs its call and returns zeros.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function RunView({ runResult }: { runResult: RunResult }): JSX.Element {
  const exports = runResult.inspections.output.exportedFunctions;
  const selectedName = getPersistentSignal<string | undefined>("export", undefined);
  const selectedIndex =
    [selectedName.value, "_start"]
      .map((candidate) => exports.findIndex(({ name }) => name === candidate))
      .find((index) => index >= 0) ??
    Math.max(
      exports.findIndex(({ name }) => name !== "_initialize"),
      0,
    );
  const exported = exports[selectedIndex];
  if (runResult.component) return <EmptyState>A browser cannot run a component.</EmptyState>;
  if (!exported) return <EmptyState>The module exports no function.</EmptyState>;
  return (
    <div class="page">
      <p class="hint">{describeHost(runResult.inspections, exported.name)}</p>
      <label class="field">
        <span class="label">Export</span>
        <select
          value={selectedIndex}
          onChange={(event) => (selectedName.value = exports[Number(event.currentTarget.value)]?.name)}
        >
          {exports.map(({ name, params, results }, index) => (
            <option key={name} value={index}>
              {name}({params.join(", ")}){results.length > 0 && ` → ${results.join(", ")}`}
            </option>
          ))}
        </select>
      </label>
      <CallForm key={selectedIndex} runResult={runResult} exported={exported} />
    </div>
  );
}
