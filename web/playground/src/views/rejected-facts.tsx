// Lists the rejected facts, and displays the function of the selected one with its instruction marked.
import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { FactsReport } from "wasm-whittle";
import { capitalizeFirstLetter, formatOffset } from "../format";
import type { RunResult } from "../state/run";
import type { FunctionEntry } from "../workers/functions";
import type { Site } from "../workers/sites";
import { FunctionViewer } from "./function-viewer";

type Rejection = FactsReport["rejections"][number];

interface LocationProps {
  runResult: RunResult;
  functions: FunctionEntry[];
  id: number;
  rejection: Rejection;
}

function RejectionLocation({ runResult, functions, id, rejection }: LocationProps): JSX.Element {
  const { reason, message, offset } = rejection;
  const container = useRef<HTMLDivElement>(null);
  const site = useMemo(
    (): Site => ({ pass: "facts", rule: reason, description: message, function: id, offset, before: "", after: "" }),
    [rejection],
  );
  useEffect(() => container.current?.scrollIntoView({ block: "nearest" }), []);
  return (
    <div ref={container} class="fact-location">
      {offset === undefined && <p class="hint">The fact refers to no instruction, so the signature is marked.</p>}
      <FunctionViewer key={runResult.key} runResult={runResult} functions={functions} id={id} site={site} />
    </div>
  );
}

export function RejectionList({ runResult }: { runResult: RunResult }): JSX.Element {
  const { report, functions } = runResult;
  const [selectedIndex, setSelectedIndex] = useState<number>();
  return (
    <>
      {report.facts.rejections.map((rejection, index) => {
        const { reason, message, function: id, offset } = rejection;
        const isSelected = index === selectedIndex;
        const entry = functions?.[id ?? -1];
        return (
          <div key={index}>
            <p>
              <span class="badge removed">{reason}</span> {capitalizeFirstLetter(message)}.{" "}
              {entry && (
                <button
                  type="button"
                  class="link name"
                  aria-expanded={isSelected}
                  onClick={() => setSelectedIndex(isSelected ? undefined : index)}
                >
                  In {entry.title}
                  {offset !== undefined && `, at ${formatOffset(offset)}`}
                </button>
              )}
            </p>
            {isSelected && functions && entry && (
              <RejectionLocation runResult={runResult} functions={functions} id={entry.id} rejection={rejection} />
            )}
          </div>
        );
      })}
    </>
  );
}
