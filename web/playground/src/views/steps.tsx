// Displays a function after each pass, by optimizing the module again with `policy.trace`.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { createOptimizer, type Step } from "wasm-whittle";
import { Comparison } from "../code/comparison";
import type { Pane } from "../code/listing";
import { formatCount } from "../format";
import { loadPasses } from "../state/passes";
import { getPersistentSignal } from "../state/persistent-signal";
import type { RunResult } from "../state/run";
import { EmptyState, LoadingState } from "../widgets/controls";
import { useAsync } from "../widgets/use-async";
import type { FunctionEntry } from "../workers/functions";
import { createLabelReplacer } from "../workers/names";
import { FateDescription } from "./fates";

const stepDescriptions: Record<string, string> = {
  lower: "Replaces the operations that the policy lowers.",
  lift: "Takes the function into SSA form and back, which alone chooses new locals and blocks.",
  codegen: "Generates the code again, with what is now known of the callees.",
};

async function traceFunction(
  runResult: RunResult,
  id: number,
  signal: AbortSignal,
  onProgress: (progress: number) => void,
): Promise<Step[]> {
  const optimizer = createOptimizer({ timeLimit: Infinity, memoryLimit: Infinity });
  try {
    const policy = { ...runResult.policy, trace: id };
    const { report } = await optimizer.optimize(runResult.module, policy, { signal, onProgress });
    const replaceLabels = createLabelReplacer(runResult.functions ?? []);
    return (report.steps ?? []).map((step) => ({ ...step, lines: step.lines.map(replaceLabels) }));
  } finally {
    optimizer.dispose();
  }
}

function createStepPane({ pass, lines, offsets }: Step): Pane {
  const title = pass === "input" ? "Input" : `After ${pass}`;
  return {
    title: `${title} (${formatCount(lines.length, "line")})`,
    lines,
    origins: offsets,
  };
}

function Stepper({ steps, label, footer }: { steps: Step[]; label: string; footer: JSX.Element }): JSX.Element {
  const selectedStep = getPersistentSignal(`step ${label}`, 1);
  const stepIndex = Math.min(selectedStep.value, steps.length - 1);
  const setStepIndex = (next: number) => (selectedStep.value = next);
  const { value: passes } = useAsync(loadPasses, []);
  const { pass } = steps[stepIndex] as Step;
  const lastIndex = steps.length - 1;
  const panes = useMemo(
    () => ({ input: createStepPane(steps[stepIndex - 1] as Step), output: createStepPane(steps[stepIndex] as Step) }),
    [stepIndex],
  );
  // Uses `aria-disabled`, because a `disabled` button loses the focus.
  const renderStepButton = (label: string, target: number) => (
    <button
      type="button"
      aria-disabled={target < 1 || target > lastIndex}
      onClick={() => setStepIndex(Math.max(1, Math.min(lastIndex, target)))}
    >
      {label}
    </button>
  );
  return (
    <>
      <div class="toolbar stepper">
        {renderStepButton("Previous", stepIndex - 1)}
        <select
          aria-label="Step"
          value={stepIndex}
          onChange={(event) => setStepIndex(Number(event.currentTarget.value))}
        >
          {steps.slice(1).map((step, index) => (
            <option key={index} value={index + 1}>
              {index + 1} of {lastIndex}: {step.pass}
            </option>
          ))}
        </select>
        {renderStepButton("Next", stepIndex + 1)}
        <p class="hint" aria-live="polite">
          {stepDescriptions[pass] ?? passes?.find(({ id }) => id === pass)?.description}
        </p>
      </div>
      <Comparison panes={panes} collapsesUnchanged />
      {stepIndex === lastIndex && <p class="viewer-footer ending">{footer}</p>}
    </>
  );
}

export function Steps({ runResult, entry }: { runResult: RunResult; entry: FunctionEntry }): JSX.Element {
  const [progress, setProgress] = useState(0);
  const { value: steps, error } = useAsync((signal) => traceFunction(runResult, entry.id, signal, setProgress), []);
  if (error) return <LoadingState error={error} />;
  if (!steps) {
    return (
      <EmptyState>
        <label class="delayed">
          Optimizing again, to follow this function <progress value={progress} />
        </label>
      </EmptyState>
    );
  }
  const footer = (
    <span>
      In the end: <FateDescription functions={runResult.functions ?? []} entry={entry} />
    </span>
  );
  if (steps.length > 1) return <Stepper steps={steps} label={entry.label} footer={footer} />;
  return (
    <EmptyState>
      <p>No pass changed this function's code. {footer}</p>
    </EmptyState>
  );
}
