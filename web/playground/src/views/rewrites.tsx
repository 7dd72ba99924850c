import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { RewriteReport } from "wasm-whittle";
import { capitalizeFirstLetter, formatNumber } from "../format";
import { explainEmptyKeptList } from "../skip-reasons";
import { rewriteQuery } from "../state/navigation";
import type { RunResult } from "../state/run";
import { Chip, EmptyState, SegmentedControl } from "../widgets/controls";
import type { SiteKind, SiteQuery } from "../workers/sites";
import { FullReportPrompt } from "./full-report";
import { SiteBrowser } from "./site-browser";

const debounceDelayMs = 200;

function updateQuery(change: SiteQuery): void {
  rewriteQuery.value = { ...rewriteQuery.value, ...change };
}

interface FilterProps {
  label: string;
  allLabel: string;
  entries: { id: string; count: number }[];
  value: string | undefined;
  onChange(id: string | undefined): void;
}

function Filter({ label, allLabel, entries, value, onChange }: FilterProps): JSX.Element {
  // Keep `value` as an option even if this run has no such entry, so that the user can clear the filter.
  const options = value && !entries.some(({ id }) => id === value) ? [...entries, { id: value, count: 0 }] : entries;
  return (
    <select
      aria-label={label}
      value={value ?? ""}
      onChange={(event) => onChange(event.currentTarget.value || undefined)}
    >
      <option value="">{allLabel}</option>
      {options.map(({ id, count }) => (
        <option key={id} value={id}>
          {id} ({formatNumber(count)})
        </option>
      ))}
    </select>
  );
}

function Search({ searchText = "" }: SiteQuery): JSX.Element {
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (field.current && document.activeElement !== field.current) field.current.value = searchText;
  }, [searchText]);
  function onInput({ currentTarget: { value } }: { currentTarget: HTMLInputElement }): void {
    clearTimeout(timer.current);
    timer.current = setTimeout(() => updateQuery({ searchText: value || undefined }), debounceDelayMs);
  }
  return (
    <input
      ref={field}
      type="search"
      aria-label="Search rewrites"
      placeholder="Search rules, names, code"
      onInput={onInput}
    />
  );
}

const sumCounts = (groups: { count: number }[]): number => groups.reduce((sum, { count }) => sum + count, 0);

/** Returns `kind` if it is set, otherwise the kind that has matches for `pass` and `rule`. */
function resolveSiteKind({ kind, pass, rule }: SiteQuery, rewrites: RewriteReport[]): SiteKind {
  const matching = rewrites.filter(
    (rewrite) => rewrite.pass === (pass ?? rewrite.pass) && rewrite.id === (rule ?? rewrite.id),
  );
  return kind ?? (matching.length > 0 && matching.every(({ bookkeeping }) => bookkeeping) ? "bookkeeping" : "rewrites");
}

function Filters({ query, rules }: { query: SiteQuery; rules: RewriteReport[] }): JSX.Element {
  const passes = [...new Set(rules.map(({ pass }) => pass))].sort();
  return (
    <>
      <Filter
        label="Pass"
        allLabel="All passes"
        entries={passes.map((id) => ({ id, count: sumCounts(rules.filter(({ pass }) => pass === id)) }))}
        value={query.pass}
        onChange={(pass) => updateQuery({ pass, rule: undefined })}
      />
      <Filter
        label="Rule"
        allLabel="All rules"
        entries={rules.filter(({ pass }) => pass === (query.pass ?? pass))}
        value={query.rule}
        onChange={(rule) => updateQuery({ rule })}
      />
      <select
        aria-label="Order"
        value={query.order ?? ""}
        onChange={(event) => updateQuery({ order: event.currentTarget.value ? "location" : undefined })}
      >
        <option value="">Most saved</option>
        <option value="location">By place</option>
      </select>
    </>
  );
}

export function Rewrites({ runResult }: { runResult: RunResult }): JSX.Element {
  const { report, keptCount, functions } = runResult;
  const query = { ...rewriteQuery.value, kind: resolveSiteKind(rewriteQuery.value, report.rewrites) };
  if (runResult.policy.report === "summary") return <FullReportPrompt />;
  if (report.rewrites.length + keptCount === 0)
    return (
      <EmptyState>
        No pass applied a rewrite. {report.warnings.map((warning) => `${capitalizeFirstLetter(warning)}. `)}
      </EmptyState>
    );
  const getRules = (kind: SiteKind) =>
    report.rewrites.filter(({ bookkeeping }) => Boolean(bookkeeping) === (kind === "bookkeeping"));
  const getFunctionTitle = (label: string) => functions?.find((entry) => entry.label === label)?.title ?? label;
  const isKept = query.kind === "kept";
  return (
    <>
      <div class="toolbar">
        <SegmentedControl<SiteKind>
          label="Kind"
          options={[
            ["rewrites", "Rewrites"],
            ["bookkeeping", "Bookkeeping"],
            ["kept", `Kept (${formatNumber(keptCount)})`],
          ]}
          value={query.kind}
          onChange={(kind) => updateQuery({ kind, pass: undefined, rule: undefined })}
        />
        <Search searchText={query.searchText} />
        {!isKept && <Filters query={query} rules={getRules(query.kind)} />}
        {query.function !== undefined && (
          <Chip
            label={`In ${getFunctionTitle(query.function)}`}
            onRemove={() => updateQuery({ function: undefined })}
          />
        )}
        {query.otherFunction !== undefined && (
          <Chip
            label={`Uses of ${getFunctionTitle(query.otherFunction)}`}
            onRemove={() => updateQuery({ otherFunction: undefined })}
          />
        )}
      </div>
      {isKept && keptCount === 0 ? (
        <EmptyState>{explainEmptyKeptList(runResult).join(" ")}</EmptyState>
      ) : (
        <SiteBrowser
          runResult={runResult}
          list={isKept ? "kept" : "rewrites"}
          query={query}
          noun={isKept ? "site" : "rewrite"}
        />
      )}
    </>
  );
}
