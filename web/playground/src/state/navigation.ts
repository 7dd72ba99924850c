// Navigation state: the active view, its filters and the selected function.
import { batch, signal } from "@preact/signals";
import type { SiteQuery } from "../workers/sites";

export const viewIds = ["input", "overview", "rewrites", "functions", "lowered", "facts", "run", "use"] as const;
export type ViewId = (typeof viewIds)[number];

export interface FunctionQuery {
  searchText?: string;
  fate?: string;
  /** A crate or a namespace. */
  group?: string;
  /** Matches the functions that were removed because this export was dropped. */
  removedWithExport?: string;
}

export const view = signal<ViewId>("overview");
export const rewriteQuery = signal<SiteQuery>({});
export const functionQuery = signal<FunctionQuery>({});
/** Label of the selected function. Unlike an index, it is stable across changes of the policy or the source. */
export const selectedFunction = signal<string | undefined>(undefined);
/** Incremented by `navigateTo`. Each increment pushes a history entry. */
export const navigationCount = signal(0);

function navigateTo(next: ViewId, updateState: () => void): void {
  batch(() => {
    updateState();
    view.value = next;
    navigationCount.value++;
  });
}

/** Opens the view `next` and resets the filters and the selection, which refer to the previous module. */
export function resetNavigation(next: ViewId, query: SiteQuery = {}): void {
  navigateTo(next, () => {
    selectedFunction.value = undefined;
    functionQuery.value = {};
    rewriteQuery.value = query;
  });
}

export function showRewrites(query: SiteQuery): void {
  navigateTo("rewrites", () => (rewriteQuery.value = query));
}

export function showFunction(label: string): void {
  navigateTo("functions", () => (selectedFunction.value = label));
}

export function showFunctions(query: FunctionQuery): void {
  navigateTo("functions", () => {
    selectedFunction.value = undefined;
    functionQuery.value = query;
  });
}
