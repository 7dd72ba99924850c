// Displays one function, as an input/output comparison or as a per-pass trace.
import type { JSX } from "preact";
import { formatSize } from "../format";
import { showRewrites } from "../state/navigation";
import { getPersistentSignal } from "../state/persistent-signal";
import type { RunResult } from "../state/run";
import { SegmentedControl } from "../widgets/controls";
import type { FunctionEntry } from "../workers/functions";
import type { Site } from "../workers/sites";
import { FateDescription } from "./fates";
import { FunctionComparison } from "./function-comparison";
import { RetainerChainView } from "./retainer-chain";
import { Steps } from "./steps";

interface Props {
  runResult: RunResult;
  functions: FunctionEntry[];
  id: number;
  site?: Site;
}

export function FunctionViewer({ runResult, functions, id, site }: Props): JSX.Element {
  const mode = getPersistentSignal<"compare" | "steps">(site ? "site mode" : "function mode", "compare");
  const entry = functions[id] as FunctionEntry;
  const isInInput = entry.inputOffset !== undefined;
  return (
    <section class="viewer" aria-label="Function">
      <div class="viewer-header">
        <div>
          <h3 class="name" title={entry.title}>
            {entry.title}
          </h3>
          <p class="hint">
            {formatSize(entry.inputSize)} → {formatSize(entry.outputSize)}.{" "}
            <FateDescription functions={functions} entry={entry} />{" "}
            {!site && (
              <button
                type="button"
                class="link"
                onClick={() => showRewrites(isInInput ? { function: entry.label } : { otherFunction: entry.label })}
              >
                {isInInput ? "Its rewrites" : "Its uses"}
              </button>
            )}
          </p>
          {!site && <RetainerChainView runResult={runResult} entry={entry} />}
        </div>
        {isInInput && (
          <SegmentedControl
            label="How to show the function"
            options={[
              ["compare", "Before and after"],
              ["steps", "Pass by pass"],
            ]}
            value={mode.value}
            onChange={(selected) => (mode.value = selected)}
          />
        )}
      </div>
      {mode.value === "steps" && isInInput ? (
        <Steps key={id} runResult={runResult} entry={entry} />
      ) : (
        <FunctionComparison runResult={runResult} id={id} site={site} />
      )}
    </section>
  );
}
