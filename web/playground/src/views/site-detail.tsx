// The detail pane of a site: its description, and its location in the function.
import type { JSX } from "preact";
import { updatePolicy } from "../state/input";
import { showRewrites } from "../state/navigation";
import type { RunResult } from "../state/run";
import { EmptyState } from "../widgets/controls";
import type { FunctionEntry } from "../workers/functions";
import type { SiteList } from "../workers/session";
import { isInlining, isMerge, type Site } from "../workers/sites";
import { FunctionLink } from "./fates";
import { FunctionViewer } from "./function-viewer";

function Change({ site }: { site: Site }): JSX.Element {
  return (
    <dl class="change" tabIndex={0}>
      <dt>Before</dt>
      <dd>
        <code>{site.before.replaceAll("\n", "  ")}</code>
      </dd>
      <dt>After</dt>
      <dd>{site.after ? <code>{site.after.replaceAll("\n", "  ")}</code> : <i>nothing</i>}</dd>
    </dl>
  );
}

function AssumptionSuggestion({ site: { ifTrapsNeverHappen } }: { site: Site }): JSX.Element | null {
  // The report has no prediction for `closedWorld` or trusted facts, which can also remove a guard.
  if (!ifTrapsNeverHappen) return null;
  return (
    <p>
      The assumption that traps never happen would{" "}
      {ifTrapsNeverHappen === "removed" ? "remove it" : "weaken it to what its uses need"}.{" "}
      <button type="button" class="link" onClick={() => updatePolicy({ trapsNeverHappen: true })}>
        Make that assumption
      </button>
    </p>
  );
}

function RelatedFunction({ site, other }: { site: Site; other: FunctionEntry }): JSX.Element {
  const [role, linkLabel] = isInlining(site)
    ? ["The callee", "All its inlinings"]
    : isMerge(site)
      ? ["The function that it was merged into", "All that were merged into it"]
      : ["The new function", "All its uses"];
  return (
    <p>
      {role} is <FunctionLink to={other} />.{" "}
      <button type="button" class="link" onClick={() => showRewrites({ otherFunction: other.label })}>
        {linkLabel}
      </button>
    </p>
  );
}

export function SiteDetail({
  runResult,
  list,
  site,
}: {
  runResult: RunResult;
  list: SiteList;
  site: Site;
}): JSX.Element {
  const { functions } = runResult;
  const other = functions?.[site.otherFunction ?? -1];
  return (
    <div class="detail">
      <div class="site">
        {(list === "rewrites" || list === "kept") && (
          <p>
            <strong>{site.rule}</strong> <span class="badge">{site.pass}</span> {site.description}{" "}
            {list === "kept" && site.after} {site.note}
          </p>
        )}
        {list === "kept" ? <AssumptionSuggestion site={site} /> : <Change site={site} />}
        {other && <RelatedFunction site={site} other={other} />}
      </div>
      {functions && site.function !== undefined ? (
        <FunctionViewer runResult={runResult} functions={functions} id={site.function} site={site} />
      ) : (
        <EmptyState>This has no place in a function of the input.</EmptyState>
      )}
    </div>
  );
}
