// Displays an output function and its JavaScript translation side by side.
import type { Remote } from "comlink";
import type { JSX } from "preact";
import type { Pane } from "../code/listing";
import { SinglePane } from "../code/single-pane";
import type { RunResult } from "../state/run";
import { LoadingState } from "../widgets/controls";
import { type AsyncState, useAsync } from "../widgets/use-async";
import { runWorkerJob } from "../workers/connect";
import type { Formatter } from "../workers/formatter";
import type { FunctionEntry } from "../workers/functions";
import type { PrintedFunction } from "../workers/translator";

export interface FunctionPair extends PrintedFunction {
  title: string;
  /** Absent if the translator generated the function. */
  entry?: FunctionEntry;
}

function formatJavaScript(source: string, abortSignal: AbortSignal): Promise<string[]> {
  const worker = new Worker(new URL("../workers/formatter.ts", import.meta.url), { type: "module" });
  return runWorkerJob(worker, abortSignal, (formatter: Remote<Formatter>) => formatter.formatSource(source)).catch(
    () => ["// This is shown as it was printed, since it could not be indented.", ...source.split("\n")],
  );
}

function TitledPane({ title, pane }: { title: string; pane: AsyncState<Pane> }): JSX.Element {
  return (
    <div class="comparison">
      <div class="pane-titles">
        <span title={title}>{title}</span>
      </div>
      {pane.value ? <SinglePane pane={pane.value} /> : <LoadingState error={pane.error} />}
    </div>
  );
}

export function TranslatedFunction({
  runResult,
  functionPair,
}: {
  runResult: RunResult;
  functionPair: FunctionPair;
}): JSX.Element {
  const { entry, name, source } = functionPair;
  const titles = { wasm: `Output: ${functionPair.title}`, script: `JavaScript: ${name}` };
  const wasm = useAsync(async (): Promise<Pane> => {
    const text = entry
      ? await runResult.session.getFunctionText("output", entry.id)
      : { lines: [";; not in the output: translating added it"], origins: [] };
    return { ...text, title: titles.wasm };
  }, [functionPair]);
  const script = useAsync(
    async (abortSignal): Promise<Pane> => {
      const [lines, { javascript }] = await Promise.all([
        formatJavaScript(source, abortSignal),
        import("../code/javascript"),
      ]);
      return { title: titles.script, lines, origins: [], language: javascript };
    },
    [functionPair],
  );
  return (
    <section class="two-column" aria-label="Function">
      <TitledPane title={titles.wasm} pane={wasm} />
      <TitledPane title={titles.script} pane={script} />
    </section>
  );
}
