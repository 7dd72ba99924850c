// Describes a function's `fate` field: kept, inlined, merged, removed or added.
import type { JSX } from "preact";
import { formatNumber } from "../format";
import { showFunction } from "../state/navigation";
import type { FunctionEntry } from "../workers/functions";

export const fates = ["kept", "inlined", "merged", "removed", "added"] as const;

const maxListedNames = 3;

export function FunctionLink({ to }: { to: FunctionEntry }): JSX.Element {
  return (
    <button type="button" class="link name" title={to.title} onClick={() => showFunction(to.label)}>
      {to.title}
    </button>
  );
}

function FunctionLinks({ functions, ids }: { functions: FunctionEntry[]; ids: number[] }): JSX.Element {
  return (
    <>
      {ids.slice(0, maxListedNames).map((id, index) => (
        <span key={id}>
          {index > 0 && ", "}
          <FunctionLink to={functions[id] as FunctionEntry} />
        </span>
      ))}
      {ids.length > maxListedNames && ` and ${formatNumber(ids.length - maxListedNames)} more`}
    </>
  );
}

export function FateDescription({
  functions,
  entry,
}: {
  functions: FunctionEntry[];
  entry: FunctionEntry;
}): JSX.Element {
  const callers = <FunctionLinks functions={functions} ids={entry.inlinedInto} />;
  if (entry.removedWithExport !== undefined) return <>Removed with the export “{entry.removedWithExport}”.</>;
  if (entry.isRemovedByExportFilter) return <>Removed with the exports that the policy drops.</>;
  switch (entry.fate) {
    case "removed":
      return <>Removed, because nothing needs it.</>;
    case "added":
      return <>Added by Whittle.</>;
    case "inlined":
      return <>Inlined into {callers}.</>;
    case "merged":
      return (
        <>
          Merged into <FunctionLinks functions={functions} ids={[entry.mergedInto as number]} />
          {entry.outputIndex === undefined ? "." : ", which a thunk in its place calls."}
        </>
      );
    case "kept":
      return entry.inlinedInto.length > 0 ? <>Kept, and also inlined into {callers}.</> : <>Kept.</>;
  }
}
