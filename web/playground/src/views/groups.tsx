// Code size by crate or namespace.
import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { formatCount, formatNumber, formatSize } from "../format";
import { showFunctions } from "../state/navigation";
import type { FunctionEntry, Side } from "../workers/functions";

export interface Group {
  name: string;
  members: FunctionEntry[];
  sizes: Record<Side, number>;
}

const maxRows = 12;

export const getFunctionSize = (side: Side, entry: FunctionEntry): number =>
  side === "input" ? entry.inputSize : entry.outputSize;

/** Groups the defined `functions` by crate or namespace, sorted by descending output size. */
export function groupFunctions(functions: FunctionEntry[]): Group[] {
  const groups = new Map<string, Group>();
  for (const entry of functions.filter(({ imported }) => !imported)) {
    const group = groups.get(entry.group) ?? { name: entry.group, members: [], sizes: { input: 0, output: 0 } };
    groups.set(entry.group, group);
    group.members.push(entry);
    for (const side of ["input", "output"] as const) group.sizes[side] += getFunctionSize(side, entry);
  }
  return [...groups.values()].sort((a, b) => b.sizes.output - a.sizes.output || b.sizes.input - a.sizes.input);
}

export function Groups({ functions }: { functions: FunctionEntry[] }): JSX.Element | null {
  const groups = useMemo(() => groupFunctions(functions), [functions]);
  if (groups.length < 2) return null;
  return (
    <section class="card" aria-label="Code by crate or namespace">
      <h3>Code by crate or namespace</h3>
      <table class="name-table">
        <thead>
          <tr>
            <th>Name</th>
            <th class="number">Functions</th>
            <th class="number">Input</th>
            <th class="number">Output</th>
          </tr>
        </thead>
        <tbody>
          {groups.slice(0, maxRows).map(({ name, members, sizes }) => (
            <tr key={name}>
              <td>
                <button type="button" class="link name" title={name} onClick={() => showFunctions({ group: name })}>
                  {name}
                </button>
              </td>
              <td class="number">{formatNumber(members.length)}</td>
              <td class="number">{formatSize(sizes.input)}</td>
              <td class="number">{formatSize(sizes.output)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      <p class="hint">
        Inlined code counts for its caller.
        {groups.length > maxRows && ` Functions lists ${formatCount(groups.length - maxRows, "smaller group")} too.`}
      </p>
    </section>
  );
}
