// The JavaScript translation of the output: a function browser and a download link.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { capitalizeFirstLetter, formatCount, formatSize } from "../format";
import { getOutputName } from "../input";
import { getPersistentSignal } from "../state/persistent-signal";
import type { RunResult } from "../state/run";
import { getTranslation } from "../state/translation";
import { EmptyState } from "../widgets/controls";
import { Download } from "../widgets/download";
import { createTextMatcher, Search } from "../widgets/search";
import { useAsync } from "../widgets/use-async";
import { VirtualList } from "../widgets/virtual-list";
import type { FunctionEntry } from "../workers/functions";
import type { PrintedFunction } from "../workers/translator";
import { FullReportPrompt } from "./full-report";
import { type FunctionPair, TranslatedFunction } from "./translated-function";

/** Pairs each of `printed` with its output function in `entries`, sorted by descending source length. */
function pairFunctions(printed: PrintedFunction[], entries: FunctionEntry[]): FunctionPair[] {
  const entryByOutputIndex = new Map(entries.map((entry) => [entry.outputIndex, entry]));
  return printed
    .map((printedFunction) => {
      const entry = printedFunction.origin === undefined ? undefined : entryByOutputIndex.get(printedFunction.origin);
      return { ...printedFunction, entry, title: entry?.title ?? printedFunction.label };
    })
    .sort((a, b) => b.source.length - a.source.length);
}

/**
 * Returns a key that is stable across policy changes. The prefix separates generated and output functions with equal
 * labels.
 */
const getPairKey = ({ entry, label }: FunctionPair): string => (entry ? `output ${entry.label}` : `added ${label}`);

function Row({ title, name, entry, source }: FunctionPair): JSX.Element {
  return (
    <>
      <div class="name" title={title}>
        {title}
      </div>
      <div class="row-line hint">
        <code>{name}</code>
        {!entry && <span class="badge added">added</span>}
        <span>
          {entry && `${formatSize(entry.outputSize)} → `}
          {formatSize(source.length)}
        </span>
      </div>
    </>
  );
}

function TranslationBrowser({
  runResult,
  functionPairs,
}: {
  runResult: RunResult;
  functionPairs: FunctionPair[];
}): JSX.Element {
  const searchText = getPersistentSignal("translated words", "");
  const selectedKey = getPersistentSignal<string | undefined>("translated function", undefined);
  const filteredPairs = useMemo(() => {
    const matchesText = createTextMatcher(searchText.value);
    return functionPairs.filter(({ title, name }) => matchesText(`${title} ${name}`));
  }, [functionPairs, searchText.value]);
  const selectedIndex = Math.max(
    filteredPairs.findIndex((functionPair) => getPairKey(functionPair) === selectedKey.value),
    0,
  );
  const selectedPair = filteredPairs[selectedIndex];
  if (functionPairs.length === 0) return <EmptyState>The translation defines no functions.</EmptyState>;
  return (
    <>
      <div class="toolbar">
        <Search label="Search functions" searchText={searchText.value} onChange={(text) => (searchText.value = text)} />
      </div>
      {selectedPair ? (
        <div class="split">
          <div class="list-pane">
            <p class="hint result-count" aria-live="polite">
              {formatCount(filteredPairs.length, "function")}
            </p>
            <VirtualList
              label="functions"
              count={filteredPairs.length}
              rowHeight={3.25}
              selectedIndex={selectedIndex}
              onSelect={(index) => (selectedKey.value = getPairKey(filteredPairs[index] as FunctionPair))}
              renderRow={(index) => <Row {...(filteredPairs[index] as FunctionPair)} />}
            />
          </div>
          <TranslatedFunction runResult={runResult} functionPair={selectedPair} />
        </div>
      ) : (
        <EmptyState>No function matches.</EmptyState>
      )}
    </>
  );
}

export function TranslationView({ runResult }: { runResult: RunResult }): JSX.Element {
  const [attempt, setAttempt] = useState(0);
  const { value, error } = useAsync(() => getTranslation(runResult), [attempt]);
  const functionPairs = useMemo(
    () => value && "functions" in value && runResult.functions && pairFunctions(value.functions, runResult.functions),
    [value],
  );
  if (error)
    return (
      <EmptyState>
        <p role="alert">The translation failed: {error}</p>
        <button type="button" onClick={() => setAttempt(attempt + 1)}>
          Try again
        </button>
      </EmptyState>
    );
  if (!value) return <EmptyState>Translating…</EmptyState>;
  if ("unsupportedReason" in value)
    return (
      <EmptyState>
        <p role="alert">{capitalizeFirstLetter(value.unsupportedReason)}.</p>
      </EmptyState>
    );
  return (
    <>
      <div class="viewer-header translation-header">
        <p class="hint">
          The output as {formatSize(value.file.size)} of JavaScript, for a host where WebAssembly is off. Give it to{" "}
          <code>install</code> of <code>wasm-whittle/runtime</code>, and load the downloaded module as usual.
        </p>
        <Download file={value.file} name={getOutputName(runResult.name).replace(/wasm$/, "mjs")}>
          Download JavaScript
        </Download>
      </div>
      {functionPairs ? (
        <TranslationBrowser runResult={runResult} functionPairs={functionPairs} />
      ) : (
        <FullReportPrompt />
      )}
    </>
  );
}
