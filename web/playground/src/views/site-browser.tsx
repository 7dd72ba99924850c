// A list of rewritten, lowered or preserved sites, with a detail pane for the selected site.
import type { JSX } from "preact";
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import { formatCount, formatNumber, formatOffset, formatSizeDelta } from "../format";
import { getPersistentSignal } from "../state/persistent-signal";
import type { RunResult } from "../state/run";
import { EmptyState, LoadingState } from "../widgets/controls";
import { useAsync } from "../widgets/use-async";
import { VirtualList } from "../widgets/virtual-list";
import type { SiteList } from "../workers/session";
import type { Site, SiteKey, SiteQuery } from "../workers/sites";
import { SiteDetail } from "./site-detail";

interface Props {
  runResult: RunResult;
  list: SiteList;
  query: SiteQuery;
  /** Singular noun for a list item, used in labels. */
  noun: string;
}

const pageSize = 100;
/** Limits the list's height, because browsers have a maximum element height. */
const maxRows = 100_000;

/** Returns a getter for the site at `index`. On a cache miss, it requests the page and returns `undefined`. */
function useSites({ runResult, list, query }: Props): (index: number) => Site | undefined {
  const pages = useMemo(() => new Map<number, Site[]>(), []);
  const [, forceRender] = useState({});
  return (index) => {
    const start = index - (index % pageSize);
    if (!pages.has(start)) {
      pages.set(start, []);
      runResult.session
        .getSites(list, query, start, start + pageSize)
        .then((sites) => forceRender(pages.set(start, sites) && {}));
    }
    return pages.get(start)?.[index - start];
  };
}

function formatSiteLocation({ functions }: RunResult, site: Site): string {
  if (site.function === undefined) return "the module";
  return functions?.[site.function]?.title ?? `func${site.function}`;
}

function Row({ runResult, list, site }: Props & { site: Site }): JSX.Element {
  const isLowered = list === "lowered" || list === "lowerable";
  const offset = site.offset === undefined ? "no offset" : formatOffset(site.offset);
  return (
    <>
      <div class="row-line">
        <strong>{isLowered ? offset : site.rule}</strong>
        <span class="name hint">{formatSiteLocation(runResult, site)}</span>
        {(site.bytesSaved ?? 0) > 0 && (
          <span class="size-delta hint" title="A rough estimate">
            ≈ {formatSizeDelta(-(site.bytesSaved as number))}
          </span>
        )}
      </div>
      {!isLowered && <code class={list === "kept" ? "truncated" : "truncated before"}>{site.before}</code>}
      {list === "kept" ? (
        <div class="truncated hint">{site.after}</div>
      ) : (
        <code class="truncated after">{site.after || "nothing"}</code>
      )}
    </>
  );
}

function SiteResults(
  props: Props & { count: number; initialIndex: number; onSelect(site: SiteKey): void },
): JSX.Element {
  const { runResult, list, noun, count } = props;
  const getSite = useSites(props);
  const [selectedIndex, setSelectedIndex] = useState(props.initialIndex < maxRows ? props.initialIndex : 0);
  const site = getSite(selectedIndex);
  const hasUserSelected = useRef(false);
  useEffect(() => {
    if (site && hasUserSelected.current)
      props.onSelect({ rule: site.rule, function: site.function, offset: site.offset });
  }, [site]);

  return (
    <div class="split">
      <div class="list-pane">
        <p class="hint result-count" aria-live="polite">
          {formatCount(count, noun)}
          {count > maxRows && `; the first ${formatNumber(maxRows)} are listed`}
        </p>
        <VirtualList
          label={`${noun}s`}
          count={Math.min(count, maxRows)}
          rowHeight={list === "rewrites" || list === "kept" ? 4.4 : 3.25}
          selectedIndex={selectedIndex}
          onSelect={(index) => {
            hasUserSelected.current = true;
            setSelectedIndex(index);
          }}
          renderRow={(index) => {
            const rowSite = getSite(index);
            return rowSite && <Row {...props} site={rowSite} />;
          }}
        />
      </div>
      {site ? <SiteDetail runResult={runResult} list={list} site={site} /> : <LoadingState />}
    </div>
  );
}

export function SiteBrowser(props: Props): JSX.Element {
  const { runResult, list, query, noun } = props;
  const key = list + JSON.stringify(query);
  const selectedKey = getPersistentSignal<SiteKey | undefined>(`site ${key}`, undefined);
  const { value: searchResult, error } = useAsync(
    () => runResult.session.findSites(list, query, selectedKey.peek()),
    [key],
  );
  if (!searchResult) return <LoadingState error={error} />;
  if (searchResult.count === 0) return <EmptyState>No {noun} matches.</EmptyState>;
  return (
    <SiteResults
      key={key}
      {...props}
      count={searchResult.count}
      initialIndex={searchResult.index}
      onSelect={(site) => (selectedKey.value = site)}
    />
  );
}
