// Shows each version's call, with its output and import log, and how the versions compare.
import type { JSX } from "preact";
import { formatCount, formatNumber, formatSize, formatTime } from "../format";
import { type CallState, type Calls, isFinished } from "../state/calls";
import { maxStreamBytes, type Transcript } from "../workers/observer";
import { type ComparisonOptions, describeComparison } from "./call-comparison";

const completionLabels: Record<CallState["completion"], string> = {
  running: "Running…",
  stopped: "Stopped",
  returned: "Returned",
  exited: "Exited with code",
  trapped: "Trapped:",
  threw: "Threw",
  failed: "Failed:",
};

function TextDetails({ summary, text, isOpen }: { summary: string; text: string; isOpen: boolean }): JSX.Element {
  return (
    <details class="helper" open={isOpen}>
      <summary>{summary}</summary>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be focusable */}
      <pre tabIndex={0}>{text}</pre>
    </details>
  );
}

function Stream({ label, text, byteCount }: { label: string } & Transcript["streams"]["stdout"]): JSX.Element | null {
  if (byteCount === 0) return null;
  const limit = byteCount > maxStreamBytes ? `; the first ${formatSize(maxStreamBytes)} are shown` : "";
  return <TextDetails summary={label + limit} text={text} isOpen />;
}

function ImportLog({ call }: { call: CallState }): JSX.Element {
  const { logLines, callCount } = call;
  // Calls beyond the listed ones are counted periodically, so an unfinished call's count is a lower bound.
  const prefix = callCount > logLines.length && !isFinished(call) ? "At least " : "";
  const limit = callCount > logLines.length ? `; the first ${formatNumber(logLines.length)} are listed` : "";
  const summary = `${prefix}${formatCount(callCount, "call")} to imports${limit}`;
  return <TextDetails summary={summary} text={logLines.join("\n")} isOpen={call.completion === "stopped"} />;
}

function CallRows({ label, call }: { label: string; call: CallState }): JSX.Element {
  return (
    <tbody>
      <tr>
        <th scope="row">{label}</th>
        <td>
          {completionLabels[call.completion]} {isFinished(call) && <code>{call.text}</code>}
        </td>
        <td class="number">{isFinished(call) && formatTime(call.milliseconds)}</td>
      </tr>
      {call.callCount > 0 && (
        <tr aria-live="off">
          <td colSpan={3}>
            <Stream label="Standard output" {...call.streams.stdout} />
            <Stream label="Standard error" {...call.streams.stderr} />
            <ImportLog call={call} />
          </td>
        </tr>
      )}
    </tbody>
  );
}

function Comparison(props: { before: CallState; after: CallState } & ComparisonOptions): JSX.Element | null {
  const { before, after, ...options } = props;
  if (!isFinished(before) || !isFinished(after)) return null;
  const { verdict, caveats } = describeComparison(before, after, options);
  return (
    <p>
      <strong>{verdict}</strong> {caveats.join(" ")}
    </p>
  );
}

export function CallResults({ calls, hasChangedFrames }: { calls: Calls; hasChangedFrames: boolean }): JSX.Element {
  const [input, output, translation] = [calls.input.value, calls.output.value, calls.translation?.value];
  return (
    <section class="card" aria-label="The call's results" aria-live="polite">
      <Comparison
        before={input}
        after={output}
        pairLabel={translation && "The input and the output"}
        hasChangedFrames={hasChangedFrames}
      />
      {translation && <Comparison before={output} after={translation} pairLabel="The output and its JavaScript" />}
      <table class="call-results">
        <CallRows label="Input" call={input} />
        <CallRows label="Output" call={output} />
        {translation && <CallRows label="JavaScript" call={translation} />}
      </table>
    </section>
  );
}
