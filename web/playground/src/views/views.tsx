// The tab bar and the active view.
import type { JSX } from "preact";
import { formatNumber } from "../format";
import { input, openFile } from "../state/input";
import { type ViewId, view } from "../state/navigation";
import { type RunResult, runResult, status } from "../state/run";
import { EmptyState, FileButton } from "../widgets/controls";
import { Facts } from "./facts";
import { Functions } from "./functions";
import { LoweredView } from "./lowered";
import { Overview } from "./overview";
import { Rewrites } from "./rewrites";
import { RunView } from "./run";
import { TextView } from "./text";
import { UsageView } from "./usage";

type View = { id: ViewId; title: string } & (
  | { StaticView: () => JSX.Element }
  | {
      ResultView: (props: { runResult: RunResult }) => JSX.Element;
      getCount?(runResult: RunResult): number | undefined;
    }
);

const sumCounts = (groups: { count: number }[]): number => groups.reduce((sum, { count }) => sum + count, 0);

const views: View[] = [
  { id: "input", title: "Text", StaticView: TextView },
  { id: "overview", title: "Overview", ResultView: Overview },
  {
    id: "rewrites",
    title: "Rewrites",
    ResultView: Rewrites,
    getCount: ({ report }) => sumCounts(report.rewrites.filter(({ bookkeeping }) => !bookkeeping)),
  },
  { id: "functions", title: "Functions", ResultView: Functions },
  { id: "lowered", title: "Lowered", ResultView: LoweredView, getCount: ({ report }) => sumCounts(report.lowered) },
  { id: "facts", title: "Facts", ResultView: Facts },
  { id: "run", title: "Run", ResultView: RunView },
  { id: "use", title: "Use it", StaticView: UsageView },
];

const statusMessages = {
  running: "Optimizing…",
  done: "",
  cancelled: "The run was cancelled.",
  failed: "There is no result. Open another file, or correct the text or the policy.",
};

function handleTabKey(event: KeyboardEvent): void {
  const index = views.findIndex(({ id }) => id === view.value);
  const targets: Record<string, number> = {
    ArrowLeft: index - 1,
    ArrowRight: (index + 1) % views.length,
    Home: 0,
    End: -1,
  };
  const target = targets[event.key];
  if (target === undefined) return;
  event.preventDefault();
  view.value = (views.at(target) as View).id;
  document.getElementById(`tab-${view.value}`)?.focus();
}

function Tab({ definition }: { definition: View }): JSX.Element {
  const isSelected = definition.id === view.value;
  const count =
    "getCount" in definition &&
    status.value.kind === "done" &&
    runResult.value &&
    definition.getCount?.(runResult.value);
  return (
    <button
      type="button"
      id={`tab-${definition.id}`}
      role="tab"
      aria-selected={isSelected}
      aria-controls="view"
      tabIndex={isSelected ? 0 : -1}
      onClick={() => (view.value = definition.id)}
      onKeyDown={handleTabKey}
    >
      {definition.title}
      {count ? <span class="count"> {formatNumber(count)}</span> : null}
    </button>
  );
}

function NoResult(): JSX.Element {
  const { kind } = status.value;
  if (kind !== "awaiting") return <EmptyState>{statusMessages[kind]}</EmptyState>;
  return (
    <EmptyState>
      <p>
        A link keeps the policy, but not the file. Open {input.value.name ? `“${input.value.name}”` : "the file"} to go
        on.
      </p>
      <FileButton label="Choose the file" primary onFile={openFile} />
    </EmptyState>
  );
}

function Content({ definition }: { definition: View }): JSX.Element {
  if ("StaticView" in definition) return <definition.StaticView />;
  return runResult.value ? <definition.ResultView runResult={runResult.value} /> : <NoResult />;
}

export function Views(): JSX.Element {
  const selected = views.find(({ id }) => id === view.value) as View;
  const isStale = "ResultView" in selected && runResult.value !== undefined && status.value.kind === "running";
  // A new result remounts the view, except for views whose controls trigger a run.
  const preservesState = "StaticView" in selected || selected.id === "facts" || selected.id === "overview";
  return (
    <>
      <div class="tabs" role="tablist" aria-label="Views">
        {views.map((definition) => (
          <Tab key={definition.id} definition={definition} />
        ))}
      </div>
      <div id="view" class="view" role="tabpanel" aria-busy={isStale} aria-labelledby={`tab-${selected.id}`}>
        <Content key={preservesState ? selected.id : `${selected.id} ${runResult.value?.key}`} definition={selected} />
      </div>
    </>
  );
}
