// The Lowered view: lowered and lowerable operations, the minimum engine versions, and the JavaScript translation.
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { LoweredOperation } from "wasm-whittle";
import { capitalizeFirstLetter, formatNumber, formatSizeDelta } from "../format";
import { toggleItem } from "../sidebar/toggle-item";
import { policy, updatePolicy } from "../state/input";
import { getPersistentSignal } from "../state/persistent-signal";
import type { RunResult } from "../state/run";
import { EmptyState, LoadingState, SegmentedControl } from "../widgets/controls";
import { useAsync } from "../widgets/use-async";
import type { SiteList } from "../workers/session";
import { Engines } from "./engines";
import { FullReportPrompt } from "./full-report";
import { SiteBrowser } from "./site-browser";
import { TranslationView } from "./translation";

type Operation = LoweredOperation & { list: SiteList };

/** The key includes `lowering`, because two lowerings may replace the same operation. */
const getOperationKey = ({ lowering, operation }: LoweredOperation): string => `${lowering} ${operation}`;

function listOperations({ report, inspections, policy: runPolicy }: RunResult): Operation[] {
  // `policy.target` also enables lowerings, which only `report.lowered` lists.
  const enabledLowerings = new Set([...(runPolicy.lower ?? []), ...report.lowered.map(({ lowering }) => lowering)]);
  const lowerable = inspections.input.lowerable.filter(({ lowering }) => !enabledLowerings.has(lowering));
  return [
    ...report.lowered.map((operation) => ({ ...operation, list: "lowered" as const })),
    ...lowerable.map((operation) => ({ ...operation, list: "lowerable" as const })),
  ];
}

function Helpers({ runResult, operation }: { runResult: RunResult; operation: Operation }): JSX.Element {
  const { value: helpers, error } = useAsync(
    () => runResult.session.getHelpers(operation.list, operation.operation, operation.lowering),
    [],
  );
  if (!helpers) return <LoadingState error={error} />;
  return (
    <>
      {helpers.map(({ name, lines }) => (
        <details key={name} class="helper">
          <summary>
            The code of <code>{name}</code>
          </summary>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be focusable */}
          <pre tabIndex={0}>{lines.join("\n")}</pre>
        </details>
      ))}
    </>
  );
}

function OperationDetail({ runResult, operation }: { runResult: RunResult; operation: Operation }): JSX.Element {
  const { lowering, list } = operation;
  const hasSites = runResult.policy.report !== "summary";
  return (
    <>
      <div class="card operation-description">
        <h3>
          <code>{operation.operation}</code>
        </h3>
        <p>{operation.reason}</p>
        <p>
          {list === "lowered" ? "Replaced by" : "Would be replaced by"} {operation.replacement}.{" "}
          {list === "lowerable" && (
            <button
              type="button"
              class="link"
              onClick={() => updatePolicy({ lower: toggleItem(policy.value.lower, lowering, true) })}
            >
              Lower “{lowering}”
            </button>
          )}
        </p>
        {hasSites && <Helpers runResult={runResult} operation={operation} />}
      </div>
      <div class="sites">
        {hasSites ? (
          <SiteBrowser
            runResult={runResult}
            list={list}
            query={{ pass: lowering, rule: operation.operation, order: "location" }}
            noun="site"
          />
        ) : (
          <FullReportPrompt />
        )}
      </div>
    </>
  );
}

function MessageList({ label, messages }: { label: string; messages: string[] }): JSX.Element | null {
  if (messages.length === 0) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a scrollable region must be focusable
    <ul class="notice limitations" aria-label={label} tabIndex={0}>
      {messages.map((message, index) => (
        <li key={index}>{message}</li>
      ))}
    </ul>
  );
}

/** `javascriptBlockers` and `javascriptCaveats` apply to other translators, not to Whittle's own. */
function listWasm2jsLimitations({
  javascriptBlockers,
  javascriptCaveats,
}: RunResult["inspections"]["output"]): string[] {
  const blockerMessage = `The output uses ${javascriptBlockers.join(", ")}, which a translator such as wasm2js does not support`;
  return [...(javascriptBlockers.length > 0 ? [blockerMessage] : []), ...javascriptCaveats.map(capitalizeFirstLetter)];
}

function LoweringLimitations({ runResult: { inspections, report, policy } }: { runResult: RunResult }): JSX.Element {
  const unloweredWarnings = report.warnings.filter((warning) => /^\S+ stays in /.test(warning));
  const displayedWarnings = new Set(unloweredWarnings);
  const notLowerable = inspections.input.notLowerable.filter((message) => !displayedWarnings.has(message));
  return (
    <>
      <MessageList label="What stays" messages={unloweredWarnings} />
      {policy.lower?.includes("js") && (
        <MessageList label="For a translator such as wasm2js" messages={listWasm2jsLimitations(inspections.output)} />
      )}
      {notLowerable.length > 0 && (
        <details class="notice limitations">
          <summary>What lowering cannot replace in the input ({formatNumber(notLowerable.length)})</summary>
          <ul>
            {notLowerable.map((message) => (
              <li key={message}>{message}</li>
            ))}
          </ul>
        </details>
      )}
    </>
  );
}

interface OperationTableProps {
  operations: Operation[];
  selected: Operation;
  onSelect(operation: Operation): void;
}

function OperationTable({ operations, selected, onSelect }: OperationTableProps): JSX.Element {
  const scroller = useRef<HTMLDivElement>(null);
  // Reveals a restored selection. `scrollIntoView` would also scroll the page.
  useLayoutEffect(() => {
    const element = scroller.current as HTMLElement;
    const row = element.querySelector(".selected") as HTMLElement;
    const overflowPixels = row.getBoundingClientRect().bottom - element.getBoundingClientRect().bottom;
    if (overflowPixels > 0) element.scrollTop += overflowPixels + element.clientHeight / 2;
  }, []);
  function selectOperation(operation: Operation): void {
    onSelect(operation);
    // In the single-column layout, the description follows the table, and can be outside the viewport.
    requestAnimationFrame(() => scroller.current?.nextElementSibling?.scrollIntoView({ block: "nearest" }));
  }
  return (
    <div ref={scroller} class="card operation-table">
      <table>
        <caption>
          {operations.some(({ list }) => list === "lowered") ? "Lowered operations" : "What lowering would replace"}
          <span class="hint">
            The cost is before optimization, with any helper that the operation was first to need.
          </span>
        </caption>
        <thead>
          <tr>
            <th>Operation</th>
            <th>Lowering</th>
            <th class="number">Sites</th>
            <th class="number">Cost</th>
          </tr>
        </thead>
        <tbody>
          {operations.map((operation) => (
            <tr key={getOperationKey(operation)} class={operation === selected ? "selected" : undefined}>
              <td>
                <button
                  type="button"
                  class="link code"
                  aria-pressed={operation === selected}
                  onClick={() => selectOperation(operation)}
                >
                  {operation.operation}
                </button>
              </td>
              <td>
                {operation.lowering}{" "}
                <span class={operation.list === "lowered" ? "badge added" : "badge"}>
                  {operation.list === "lowered" ? "on" : "off"}
                </span>
              </td>
              <td class="number">{formatNumber(operation.count)}</td>
              <td class="number">{formatSizeDelta(operation.bytes)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Operations({ runResult }: { runResult: RunResult }): JSX.Element {
  const operations = listOperations(runResult);
  const selectedKey = getPersistentSignal<string | undefined>("operation", undefined);
  const selected = operations.find((operation) => getOperationKey(operation) === selectedKey.value) ?? operations[0];
  return (
    <div class="page wide">
      <LoweringLimitations runResult={runResult} />
      {selected ? (
        <div class="lowered">
          <OperationTable
            operations={operations}
            selected={selected}
            onSelect={(operation) => (selectedKey.value = getOperationKey(operation))}
          />
          <OperationDetail key={getOperationKey(selected)} runResult={runResult} operation={selected} />
        </div>
      ) : (
        <EmptyState>
          No operation was lowered, and the lowerings of single operations would replace none. The operations of a whole
          feature, such as SIMD, are listed once they are lowered.
        </EmptyState>
      )}
    </div>
  );
}

export function LoweredView({ runResult }: { runResult: RunResult }): JSX.Element {
  const mode = getPersistentSignal<"operations" | "engines" | "javascript">("lowered mode", "operations");
  return (
    <>
      <div class="toolbar">
        <SegmentedControl
          label="What to show"
          options={[
            ["operations", "Operations"],
            ["engines", "Engines"],
            ["javascript", "JavaScript"],
          ]}
          value={mode.value}
          onChange={(selected) => (mode.value = selected)}
        />
      </div>
      {mode.value === "operations" && <Operations runResult={runResult} />}
      {mode.value === "engines" && (
        <div class="page">
          <Engines runResult={runResult} />
        </div>
      )}
      {mode.value === "javascript" && <TranslationView runResult={runResult} />}
    </>
  );
}
