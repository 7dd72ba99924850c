// The functions and exports with the largest retained sizes. Unchecking an export removes it from `policy.keepExports`.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { selectKeptExports, setExportKept } from "../export-filter";
import { formatCount, formatSize, formatSizeDelta } from "../format";
import { policy, updatePolicy } from "../state/input";
import { showFunctions } from "../state/navigation";
import { getPersistentSignal } from "../state/persistent-signal";
import type { RunResult } from "../state/run";
import { Search } from "../widgets/search";
import type { FunctionEntry } from "../workers/functions";
import { FunctionLink } from "./fates";

const maxRows = 12;

export function LargestRetainers({ functions }: { functions: FunctionEntry[] }): JSX.Element | null {
  const largest = useMemo(
    () =>
      functions
        .filter(({ outputSize }) => outputSize > 0)
        .sort((a, b) => b.retained.output - a.retained.output)
        .slice(0, maxRows),
    [functions],
  );
  if (largest.length === 0) return null;
  return (
    <section class="card" aria-label="Why the rest is here">
      <h3>Why the rest is here</h3>
      <table class="name-table">
        <thead>
          <tr>
            <th>Function of the output</th>
            <th class="number">Itself</th>
            <th class="number">Retained</th>
          </tr>
        </thead>
        <tbody>
          {largest.map((entry) => (
            <tr key={entry.id}>
              <td>
                <FunctionLink to={entry} />
              </td>
              <td class="number">{formatSize(entry.outputSize)}</td>
              <td class="number">{formatSize(entry.retained.output)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="hint">A function retains itself, and all that nothing else keeps alive.</p>
    </section>
  );
}

function RemovedFunctions({ name, functions = [] }: { name: string; functions?: FunctionEntry[] }): JSX.Element {
  const removedFunctions = functions.filter(({ removedWithExport }) => removedWithExport === name);
  if (removedFunctions.length === 0) return <>dropped</>;
  return (
    <button type="button" class="link" onClick={() => showFunctions({ removedWithExport: name })}>
      {formatCount(removedFunctions.length, "function")} went
    </button>
  );
}

export function Exports({
  runResult: { inspections, functions, component, exportFilterSaving },
}: {
  runResult: RunResult;
}): JSX.Element | null {
  const searchText = getPersistentSignal("export search", "");
  const sortedExports = useMemo(
    () => [...inspections.input.exports].sort((a, b) => b.retainedSize - a.retainedSize),
    [inspections],
  );
  const retainedSizes = useMemo(
    () => new Map(inspections.output.exports.map((entry) => [entry.name, entry.retainedSize])),
    [inspections],
  );
  const names = new Set(inspections.input.exports.map(({ name }) => name));
  const keptNames = selectKeptExports(names, policy.value);
  const droppedCount = names.size - retainedSizes.size;
  if (sortedExports.length === 0) return null;
  const matchingExports = sortedExports.filter(({ name }) =>
    name.toLowerCase().includes(searchText.value.trim().toLowerCase()),
  );
  return (
    <section class="card" aria-label="Exports">
      <div class="card-header">
        <h3>Exports</h3>
        {sortedExports.length > maxRows && (
          <Search
            label="Search exports"
            placeholder={`Search ${formatCount(sortedExports.length, "export")}`}
            searchText={searchText.value}
            onChange={(text) => (searchText.value = text)}
          />
        )}
      </div>
      <table class="name-table">
        <thead>
          <tr>
            <th>Retained by it alone</th>
            <th class="number">Input</th>
            <th class="number">Output</th>
          </tr>
        </thead>
        <tbody>
          {matchingExports.slice(0, maxRows).map(({ name, retainedSize }) => (
            <tr key={name}>
              <td>
                <label class="name" title={name}>
                  <input
                    type="checkbox"
                    checked={keptNames.has(name)}
                    disabled={component !== undefined}
                    onChange={(event) =>
                      updatePolicy(setExportKept(names, policy.value, name, event.currentTarget.checked))
                    }
                  />{" "}
                  {name}
                </label>
              </td>
              <td class="number">{formatSize(retainedSize)}</td>
              <td class="number">
                {retainedSizes.has(name) ? (
                  formatSize(retainedSizes.get(name) as number)
                ) : (
                  <RemovedFunctions name={name} functions={functions} />
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="hint">
        {component
          ? "A component needs all the exports of its modules."
          : "Untick one that your program does not use. Its size in the output estimates the saving."}
        {exportFilterSaving !== undefined &&
          droppedCount > 0 &&
          ` Dropping ${formatCount(droppedCount, "export")} changed the output by ${formatSizeDelta(-exportFilterSaving)}.`}
      </p>
    </section>
  );
}
