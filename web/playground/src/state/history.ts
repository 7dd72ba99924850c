// Synchronizes state with the History API. Opening an input, switching tabs or following a link pushes an entry.
import { batch, effect, type Signal } from "@preact/signals";
import { createId, type Input } from "../input";
import { findDraft } from "./drafts";
import { coreModule, discardedPolicy, example, input, policy } from "./input";
import { createUrl, link, openCurrentUrl } from "./link";
import {
  functionQuery,
  navigationCount,
  rewriteQuery,
  selectedFunction,
  type ViewId,
  view,
  viewIds,
} from "./navigation";
import { findSavedPolicy, getSavedPolicies } from "./saved-policies";

/** The value of `history.state`. Files are too large for it, so `key` refers to an in-memory `HistoryEntry`. */
interface StoredState {
  key: string;
  inputId: string;
  view: ViewId;
}

interface HistoryEntry {
  input: Input;
  navigationCount: number;
  view: ViewId;
  /** Snapshots of `navigationSignals` and `configurationSignals`. */
  navigationValues: unknown[];
  configurationValues: unknown[];
}

/** Minimum interval between `history.replaceState` calls, which browsers rate-limit. */
const urlUpdateDelayMs = 350;

const navigationSignals: Signal<unknown>[] = [view, selectedFunction, functionQuery, rewriteQuery, coreModule];
/** Restored only if the history entry has a different input. */
const configurationSignals: Signal<unknown>[] = [example, discardedPolicy];
const entries = new Map<string, HistoryEntry>();
let key = createId();
let lastReplaceTime = 0;

function assignSignals(signals: Signal<unknown>[], values: unknown[]): void {
  for (const [index, target] of signals.entries()) target.value = values[index];
}

function restoreEntry(stored: Partial<StoredState> | null): void {
  key = stored?.key ?? createId();
  const entry = entries.get(key);
  batch(() => {
    if (!entry) {
      openCurrentUrl(stored?.inputId);
      if (stored?.view && viewIds.includes(stored.view)) view.value = stored.view;
      return;
    }
    if (entry.input.id !== input.value.id) {
      const draft = findDraft(entry.input.id);
      input.value = draft ?? entry.input;
      assignSignals(configurationSignals, entry.configurationValues);
      policy.value = findSavedPolicy(entry.input.id)?.policy ?? {};
      if (draft) example.value = undefined;
    }
    assignSignals(navigationSignals, entry.navigationValues);
    entry.navigationCount = navigationCount.value;
  });
}

export function synchronizeHistory(): void {
  // Chromium drops `history.state` if `replaceState` runs during a reload. The input is then the last one that was saved.
  const [navigation] = performance.getEntriesByType("navigation") as PerformanceNavigationTiming[];
  restoreEntry(history.state ?? (navigation?.type === "reload" ? { inputId: getSavedPolicies()[0]?.inputId } : null));
  addEventListener("popstate", ({ state }) => restoreEntry(state));
  effect(() => {
    const readSignals = (signals: Signal<unknown>[]) => signals.map(({ value }) => value);
    const current: HistoryEntry = {
      input: input.value,
      navigationCount: navigationCount.value,
      view: view.value,
      navigationValues: readSignals(navigationSignals),
      configurationValues: readSignals(configurationSignals),
    };
    const previous = entries.get(key);
    const hasNavigated =
      previous && (previous.navigationCount !== current.navigationCount || previous.view !== current.view);
    if (hasNavigated) key = createId();
    entries.set(key, current);
    const stored: StoredState = { key, inputId: current.input.id, view: current.view };
    const url = createUrl(link.value.hash);
    if (hasNavigated) return history.pushState(stored, "", url);
    const replaceEntry = () => {
      lastReplaceTime = performance.now();
      if (stored.key === key) history.replaceState(stored, "", url);
    };
    if (!previous || performance.now() - lastReplaceTime > urlUpdateDelayMs) return replaceEntry();
    const timer = setTimeout(replaceEntry, urlUpdateDelayMs);
    return () => clearTimeout(timer);
  });
}
