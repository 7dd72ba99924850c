import type { JSX } from "preact";
import { capitalizeFirstLetter, formatSize } from "../format";
import { getPersistentSignal } from "../state/persistent-signal";
import type { RunResult } from "../state/run";
import { SegmentedControl } from "../widgets/controls";
import type { Side } from "../workers/functions";
import { Engines } from "./engines";
import { fates } from "./fates";
import { Groups, getFunctionSize } from "./groups";
import { Exports, LargestRetainers } from "./retainers";
import { Savings } from "./savings";
import { Treemap } from "./treemap";

function Legend({ runResult, side }: { runResult: RunResult; side: Side }): JSX.Element {
  const presentFunctions = runResult.functions?.filter((entry) => getFunctionSize(side, entry) > 0);
  return (
    <ul class="legend">
      {fates
        .filter((fate) => presentFunctions?.some((entry) => entry.fate === fate))
        .map((fate) => (
          <li key={fate}>
            <span class={`swatch ${fate}`} /> {fate}
          </li>
        ))}
    </ul>
  );
}

export function Overview({ runResult }: { runResult: RunResult }): JSX.Element {
  const { report } = runResult;
  const selectedSide = getPersistentSignal<Side>("treemap side", "input");
  const side = selectedSide.value;
  const isMeasured = runResult.policy.report !== "summary";
  return (
    <div class="page wide">
      {report.warnings.length > 0 && (
        <ul class="notice" aria-label="Warnings">
          {report.warnings.map((warning, index) => (
            <li key={index}>{capitalizeFirstLetter(warning)}</li>
          ))}
        </ul>
      )}
      <div class="overview">
        <section class="card map">
          <div class="card-header">
            <h3>Where the bytes are</h3>
            <SegmentedControl
              label="File"
              options={[
                ["input", "Input"],
                ["output", "Output"],
              ]}
              value={side}
              onChange={(selected) => (selectedSide.value = selected)}
            />
          </div>
          <Treemap runResult={runResult} side={side} />
          <Legend runResult={runResult} side={side} />
        </section>
        <section class="card">
          <h3>{isMeasured ? "Bytes saved by pass" : "Rewrites by pass"}</h3>
          <Savings report={report} isMeasured={isMeasured} />
          {isMeasured && (
            <p class="hint">The total is exact. How the passes within functions share it is an estimate.</p>
          )}
        </section>
        {runResult.functions && <LargestRetainers functions={runResult.functions} />}
        <Exports runResult={runResult} />
        {runResult.functions && <Groups functions={runResult.functions} />}
        <Engines runResult={runResult} />
        <section class="card">
          <h3>Features of the input</h3>
          <p>{report.features.length > 0 ? report.features.join(", ") : "Nothing beyond WebAssembly 1.0."}</p>
          {report.droppedSections.length > 0 && (
            <>
              <h3>Dropped sections</h3>
              <ul>
                {report.droppedSections.map(({ name, size, reason }, index) => (
                  <li key={index}>
                    <code>{name}</code> ({formatSize(size)}): {reason}
                  </li>
                ))}
              </ul>
            </>
          )}
        </section>
      </div>
    </div>
  );
}
