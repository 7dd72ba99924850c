// Displays the progress of a run, then its result or error.
import type { JSX } from "preact";
import type { Failure } from "../failure";
import { capitalizeFirstLetter, formatOffset, formatTime } from "../format";
import { getFileStem, getOutputName } from "../input";
import { input } from "../state/input";
import { cancelRun, type RunResult, retryRun, runResult, status } from "../state/run";
import { Download } from "../widgets/download";
import { Sizes } from "./sizes";

/** Delay before the object URL is revoked, so that the browser can start the download. */
const objectUrlLifetimeMs = 60_000;

function Downloads({ result }: { result: RunResult }): JSX.Element {
  const stem = getFileStem(result.name);
  // Serializes the report on demand, because it can be large.
  async function saveReport(): Promise<void> {
    const href = URL.createObjectURL(await result.session.createReportFile());
    Object.assign(document.createElement("a"), { href, download: `${stem}.report.json` }).click();
    setTimeout(() => URL.revokeObjectURL(href), objectUrlLifetimeMs);
  }
  return (
    <>
      <Download file={result.files.output} name={getOutputName(result.name)} primary>
        Download module
      </Download>
      <button type="button" aria-label="Download report" onClick={saveReport}>
        Report
      </button>
      {result.sourceMap && (
        <Download file={result.sourceMap} name={`${getOutputName(result.name)}.map`}>
          Source map
        </Download>
      )}
    </>
  );
}

/**
 * One element for Cancel and Run again, so that it keeps the focus. It ignores the second click of a double click and a
 * repeated key, which would undo the first.
 */
function RunButton({ isRunning }: { isRunning: boolean }): JSX.Element {
  function handleClick({ detail: clickCount }: MouseEvent): void {
    if (clickCount > 1) return;
    if (isRunning) cancelRun();
    else retryRun();
  }
  function handleKeyDown(event: KeyboardEvent): void {
    if (event.repeat && event.key === "Enter") event.preventDefault();
  }
  return (
    <button type="button" onClick={handleClick} onKeyDown={handleKeyDown}>
      {isRunning ? "Cancel" : "Run again"}
    </button>
  );
}

function describeFailure({ message, code, location, offset, function: index, functionName }: Failure): string {
  // The message of a `target` error already includes the function name.
  if (code === "target") return `The target cannot be met: ${message}.`;
  const locationParts = [
    location && `line ${location.line}, column ${location.column}`,
    index !== undefined && `in function ${functionName ?? index}`,
    offset && `at offset ${formatOffset(offset)}`,
  ].filter(Boolean);
  return capitalizeFirstLetter(locationParts.length > 0 ? `${locationParts.join(", ")}: ${message}` : message);
}

export function ResultBar(): JSX.Element {
  const currentStatus = status.value;
  const result = runResult.value;
  const { name } = input.value;
  const statusLabels = {
    running: "Optimizing…",
    done: "Optimized",
    cancelled: "Cancelled",
    failed: "Not optimized",
    awaiting: "Not opened yet",
  };
  return (
    <section class="result" aria-label="Result" data-status={currentStatus.kind}>
      <div class="input-summary">
        <h2 class="name" title={name}>
          {name || "Your file"}
        </h2>
        <p class="hint" role="status">
          {currentStatus.kind === "done" && result
            ? `Optimized in ${formatTime(result.milliseconds)}`
            : statusLabels[currentStatus.kind]}
        </p>
      </div>
      {currentStatus.kind === "failed" && (
        <p class="error" role="alert">
          {describeFailure(currentStatus.failure)}
        </p>
      )}
      {currentStatus.kind === "done" && result && <Sizes files={result.files} />}
      {currentStatus.kind === "running" && result && (
        <p class="notice">What is shown below is from the last run, and out of date.</p>
      )}
      <div class="buttons">
        {currentStatus.kind === "running" && <progress aria-label="Progress" value={currentStatus.progress} />}
        {currentStatus.kind === "done" && result && <Downloads result={result} />}
        {currentStatus.kind !== "done" && currentStatus.kind !== "awaiting" && (
          <RunButton key="run" isRunning={currentStatus.kind === "running"} />
        )}
      </div>
    </section>
  );
}
