// Search index of the sites where code was rewritten, lowered or preserved.
import type { RewriteReport, RewriteSite } from "wasm-whittle";
import type { FunctionTable } from "./functions";

export interface ListedSite extends RewriteSite {
  /** Additional explanation specific to this site. */
  note?: string;
  /** For a preserved guard, the effect that `policy.trapsNeverHappen` would have. */
  ifTrapsNeverHappen?: "relaxed" | "removed";
}

export type SiteGroup = Pick<RewriteReport, "id" | "pass" | "description" | "bookkeeping"> & { sites?: ListedSite[] };

export type SiteKind = "rewrites" | "bookkeeping" | "kept";

export interface SiteQuery {
  /** Every word must occur in the pass id, rule id, description, function title, or `before` or `after` text. */
  searchText?: string;
  kind?: SiteKind;
  pass?: string;
  rule?: string;
  /** `function` and `otherFunction` are function labels. */
  function?: string;
  otherFunction?: string;
  /** Defaults to descending `bytesSaved`. */
  order?: "location";
}

export interface Site extends ListedSite {
  rule: string;
  pass: string;
  description: string;
  bookkeeping?: true;
}

/** Identifies a site across runs. */
export type SiteKey = Pick<Site, "rule" | "offset" | "function">;

export const isInlining = ({ pass }: { pass: string }): boolean => pass === "inline" || pass === "hints";
export const isMerge = ({ pass }: Site): boolean => pass === "merge-identical" || pass === "merge-similar";

type Match = [SiteGroup, ListedSite];

const missingSortKey = 2 ** 32;
const compareByLocation = ([, a]: Match, [, b]: Match): number =>
  (a.function ?? missingSortKey) - (b.function ?? missingSortKey) ||
  (a.offset ?? missingSortKey) - (b.offset ?? missingSortKey);
const compareByBytesSaved = (a: Match, b: Match): number =>
  (b[1].bytesSaved ?? 0) - (a[1].bytesSaved ?? 0) || compareByLocation(a, b);

export class SiteIndex {
  readonly #groups: SiteGroup[];
  readonly #functions: FunctionTable | undefined;
  readonly #titles: string[];
  /** Cached, because a list requests many pages of the same query. */
  #cachedSearch = { query: "", matches: [] as Match[] };

  constructor(groups: SiteGroup[], functions: FunctionTable | undefined) {
    this.#groups = groups;
    this.#functions = functions;
    this.#titles = functions?.entries.map(({ title }) => title.toLowerCase()) ?? [];
  }

  /** Returns the number of matches of `query`, and the index of `selectedKey` among them (0 if absent). */
  findSites(query: SiteQuery, selectedKey?: SiteKey): { count: number; index: number } {
    const matches = this.#getMatches(query);
    const isSelected = ([{ id }, site]: Match) =>
      id === selectedKey?.rule && site.offset === selectedKey.offset && site.function === selectedKey.function;
    return { count: matches.length, index: Math.max(matches.findIndex(isSelected), 0) };
  }

  getPage(query: SiteQuery, start: number, end: number): Site[] {
    return this.#getMatches(query)
      .slice(start, end)
      .map(([{ id, pass, description, bookkeeping }, site]) => {
        const texts = {
          before: this.#replaceLabels(site.before),
          after: this.#replaceLabels(site.after),
          note: site.note && this.#replaceLabels(site.note),
        };
        return { ...site, ...texts, rule: id, pass, description, bookkeeping };
      });
  }

  #replaceLabels(text: string): string {
    return this.#functions?.replaceLabels(text) ?? text;
  }

  #getMatches(query: SiteQuery): Match[] {
    const key = JSON.stringify(query);
    if (this.#cachedSearch.query !== key) this.#cachedSearch = { query: key, matches: this.#searchSites(query) };
    return this.#cachedSearch.matches;
  }

  #searchSites(query: SiteQuery): Match[] {
    const words = (query.searchText ?? "").toLowerCase().split(/\s+/).filter(Boolean);
    const findFunctionId = (label?: string) =>
      label === undefined ? undefined : this.#functions?.entries.findIndex((entry) => entry.label === label);
    const [functionId, otherFunctionId] = [findFunctionId(query.function), findFunctionId(query.otherFunction)];
    const matches: Match[] = [];
    for (const group of this.#groups) {
      if ((query.pass ?? group.pass) !== group.pass || (query.rule ?? group.id) !== group.id) continue;
      if (Boolean(group.bookkeeping) !== (query.kind === "bookkeeping")) continue;
      const heading = `${group.pass} ${group.id} ${group.description}`.toLowerCase();
      const unmatchedWords = words.filter((word) => !heading.includes(word));
      for (const site of group.sites ?? []) {
        if (
          (functionId ?? site.function) !== site.function ||
          (otherFunctionId ?? site.otherFunction) !== site.otherFunction
        )
          continue;
        if (unmatchedWords.every((word) => this.#containsWord(site, word))) matches.push([group, site]);
      }
    }
    return matches.sort(query.order === "location" ? compareByLocation : compareByBytesSaved);
  }

  #containsWord(site: ListedSite, word: string): boolean {
    if (this.#titles[site.function ?? -1]?.includes(word)) return true;
    return this.#replaceLabels(`${site.before} ${site.after}`).toLowerCase().includes(word);
  }
}
