// Displays a function's retainer chain from a root, and its retained size.
import type { JSX } from "preact";
import type { Holder } from "wasm-whittle";
import { formatNumber, formatSize } from "../format";
import type { RunResult } from "../state/run";
import { useAsync } from "../widgets/use-async";
import type { FunctionEntry, Side } from "../workers/functions";
import { FunctionLink } from "./fates";

function HolderLabel({ holder, functions }: { holder: Holder; functions: FunctionEntry[] }): JSX.Element {
  switch (holder.kind) {
    case "function":
      return <FunctionLink to={functions[holder.index] as FunctionEntry} />;
    case "export":
      return <>the export “{holder.name}”</>;
    case "start":
      return <>the module's start</>;
    case "omitted":
      return <>{formatNumber(holder.count)} more</>;
    default:
      return (
        <>
          {holder.kind === "elem" ? "element segment" : holder.kind} {holder.identifier ?? holder.index}
        </>
      );
  }
}

export function RetainerChainView({
  runResult,
  entry,
}: {
  runResult: RunResult;
  entry: FunctionEntry;
}): JSX.Element | null {
  const side: Side = entry.outputIndex === undefined ? "input" : "output";
  const { value: chain } = useAsync(() => runResult.session.getRetainerChain(side, entry.id), [entry]);
  if (!chain || chain.length === 0) return null;
  return (
    <p class="hint chain">
      In the {side}, {formatSize(entry.retained[side])} would go with it. It is kept by{" "}
      {chain.map((holder, index) => (
        <span key={index}>
          {index > 0 && " → "}
          <HolderLabel holder={holder} functions={runResult.functions ?? []} />
        </span>
      ))}
      .
    </p>
  );
}
