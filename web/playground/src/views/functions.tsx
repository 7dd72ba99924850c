import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import {
  capitalizeFirstLetter,
  formatCount,
  formatNumber,
  formatSize,
  formatSizeDelta,
  getBytesSaved,
} from "../format";
import { type FunctionQuery, functionQuery, selectedFunction } from "../state/navigation";
import { getPersistentSignal } from "../state/persistent-signal";
import type { RunResult } from "../state/run";
import { Chip, EmptyState } from "../widgets/controls";
import { createTextMatcher, Search } from "../widgets/search";
import { VirtualList } from "../widgets/virtual-list";
import type { FunctionEntry } from "../workers/functions";
import { fates } from "./fates";
import { FullReportPrompt } from "./full-report";
import { FunctionViewer } from "./function-viewer";
import { groupFunctions } from "./groups";

const sortKeyGetters = {
  "Input size": (entry: FunctionEntry) => -entry.inputSize,
  "Output size": (entry: FunctionEntry) => -entry.outputSize,
  "Retained size": (entry: FunctionEntry) => -entry.retained.output,
  "Most saved": (entry: FunctionEntry) => -getBytesSaved(entry),
  "Most grown": getBytesSaved,
  "By index": (entry: FunctionEntry) => entry.id,
};
type Order = keyof typeof sortKeyGetters;

function updateQuery(change: FunctionQuery): void {
  functionQuery.value = { ...functionQuery.value, ...change };
}

function createFunctionMatcher({
  searchText = "",
  fate,
  group,
  removedWithExport,
}: FunctionQuery): (entry: FunctionEntry) => boolean {
  const matchesText = createTextMatcher(searchText);
  return (entry) =>
    (fate ?? entry.fate) === entry.fate &&
    (group ?? entry.group) === entry.group &&
    (removedWithExport ?? entry.removedWithExport) === entry.removedWithExport &&
    matchesText(`${entry.title} ${entry.label}`);
}

function Row({ entry, order }: { entry: FunctionEntry; order: Order }): JSX.Element {
  return (
    <>
      <div class="name" title={entry.title}>
        {entry.title}
      </div>
      <div class="row-line hint">
        <span>
          {formatSize(entry.inputSize)} → {formatSize(entry.outputSize)}
        </span>
        {entry.fate !== "kept" && <span class={`badge ${entry.fate}`}>{entry.fate}</span>}
        {order === "Retained size" ? (
          <span>retains {formatSize(entry.retained.output)}</span>
        ) : (
          <span class={getBytesSaved(entry) < 0 ? "size-delta increase" : "size-delta"}>
            {formatSizeDelta(-getBytesSaved(entry))}
          </span>
        )}
      </div>
    </>
  );
}

function FunctionBrowser({ runResult, functions }: { runResult: RunResult; functions: FunctionEntry[] }): JSX.Element {
  const query = functionQuery.value;
  const order = getPersistentSignal<Order>("function order", "Input size");
  const definedFunctions = useMemo(() => functions.filter(({ imported }) => !imported), [functions]);
  const groups = useMemo(() => groupFunctions(functions), [functions]);
  const filteredFunctions = useMemo(
    () =>
      definedFunctions
        .filter(createFunctionMatcher(query))
        .sort((a, b) => sortKeyGetters[order.value](a) - sortKeyGetters[order.value](b)),
    [definedFunctions, query, order.value],
  );
  const id = (functions.find(({ label }) => label === selectedFunction.value) ?? filteredFunctions[0])?.id;
  const selectedIndex = filteredFunctions.findIndex((entry) => entry.id === id);

  if (definedFunctions.length === 0) return <EmptyState>The module defines no functions.</EmptyState>;
  return (
    <>
      <div class="toolbar">
        <Search
          label="Search functions"
          searchText={query.searchText ?? ""}
          onChange={(searchText) => updateQuery({ searchText })}
        />
        <select
          aria-label="Order"
          value={order.value}
          onChange={(event) => (order.value = event.currentTarget.value as Order)}
        >
          {Object.keys(sortKeyGetters).map((orderName) => (
            <option key={orderName}>{orderName}</option>
          ))}
        </select>
        <select
          aria-label="Fate"
          value={query.fate ?? ""}
          onChange={(event) => updateQuery({ fate: event.currentTarget.value || undefined })}
        >
          <option value="">Any fate</option>
          {fates.map((fate) => (
            <option key={fate} value={fate}>
              {capitalizeFirstLetter(fate)} (
              {formatNumber(definedFunctions.filter((entry) => entry.fate === fate).length)})
            </option>
          ))}
        </select>
        {groups.length > 1 && (
          <select
            aria-label="Crate or namespace"
            value={query.group ?? ""}
            onChange={(event) => updateQuery({ group: event.currentTarget.value || undefined })}
          >
            <option value="">Any namespace</option>
            {groups.map(({ name, sizes }) => (
              <option key={name} value={name}>
                {name} ({formatSize(sizes.output)})
              </option>
            ))}
          </select>
        )}
        {query.removedWithExport !== undefined && (
          <Chip
            label={`Went with “${query.removedWithExport}”`}
            onRemove={() => updateQuery({ removedWithExport: undefined })}
          />
        )}
      </div>
      <div class="split">
        <div class="list-pane">
          <p class="hint result-count" aria-live="polite">
            {formatCount(filteredFunctions.length, "function")}
          </p>
          {filteredFunctions.length > 0 && (
            <VirtualList
              label="functions"
              count={filteredFunctions.length}
              rowHeight={3.25}
              selectedIndex={selectedIndex < 0 ? undefined : selectedIndex}
              onSelect={(index) => (selectedFunction.value = filteredFunctions[index]?.label)}
              renderRow={(index) => <Row entry={filteredFunctions[index] as FunctionEntry} order={order.value} />}
            />
          )}
        </div>
        <div class="detail">
          {id === undefined ? (
            <EmptyState>No function matches.</EmptyState>
          ) : (
            <FunctionViewer runResult={runResult} functions={functions} id={id} />
          )}
        </div>
      </div>
    </>
  );
}

export function Functions({ runResult }: { runResult: RunResult }): JSX.Element {
  return runResult.functions ? (
    <FunctionBrowser runResult={runResult} functions={runResult.functions} />
  ) : (
    <FullReportPrompt />
  );
}
