// Reads and edits `keepExports` and `dropExports`, with the pattern rules of docs/api.md.
import type { Policy } from "wasm-whittle";

type ExportFilter = Pick<Policy, "keepExports" | "dropExports">;

/** Avoids a regular expression, which would backtrack exponentially in the number of `*`. */
function matchesPattern(name: string, pattern: string): boolean {
  const [prefix = "", ...parts] = pattern.split("*");
  const suffix = parts.pop();
  if (suffix === undefined || !name.startsWith(prefix)) return false;
  let position = prefix.length;
  for (const part of parts) {
    const index = name.indexOf(part, position);
    if (index < 0) return false;
    position = index + part.length;
  }
  return name.slice(position).endsWith(suffix);
}

/** Returns the `names` that match `patterns`. A pattern that equals a name matches only that name. */
function selectNames(names: Set<string>, patterns: readonly string[]): Set<string> {
  return new Set(
    patterns.flatMap((pattern) =>
      names.has(pattern) ? [pattern] : [...names].filter((name) => matchesPattern(name, pattern)),
    ),
  );
}

export function selectKeptExports(names: Set<string>, { keepExports, dropExports = [] }: ExportFilter): Set<string> {
  const dropped = selectNames(names, dropExports);
  return new Set([...(keepExports ? selectNames(names, keepExports) : names)].filter((name) => !dropped.has(name)));
}

/** Returns `filter`, changed so that it keeps or drops `name`. Only the patterns that conflict are expanded to names. */
export function setExportKept(names: Set<string>, filter: ExportFilter, name: string, isKept: boolean): ExportFilter {
  const excludeName = (patterns: readonly string[]) =>
    patterns.flatMap((pattern) => {
      const matches = selectNames(names, [pattern]);
      return matches.delete(name) ? [...matches] : [pattern];
    });
  const { keepExports = [...names], dropExports = [] } = filter;
  if (!isKept) return { keepExports: excludeName(keepExports), dropExports: filter.dropExports };
  const nextKept = selectNames(names, keepExports).has(name) ? keepExports : [...keepExports, name];
  const nextDropped = excludeName(dropExports);
  const listsAllNames = nextKept.length === names.size && nextKept.every((pattern) => names.has(pattern));
  return {
    keepExports: listsAllNames ? undefined : nextKept,
    dropExports: nextDropped.length > 0 ? nextDropped : undefined,
  };
}
