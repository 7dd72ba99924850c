// Compares an input function with the output function that contains its code. Highlights a rewrite site or data flow.
import type { JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import type { DataFlow } from "wasm-whittle";
import { Comparison, type LineLocation } from "../code/comparison";
import type { Marks, Pane } from "../code/listing";
import { computeSelectionMarks } from "../code/marks";
import { formatCount } from "../format";
import type { RunResult } from "../state/run";
import { LoadingState } from "../widgets/controls";
import { useAsync } from "../widgets/use-async";
import type { ComparedFunctions } from "../workers/comparer";
import type { FunctionEntry, Side } from "../workers/functions";
import type { Site } from "../workers/sites";

interface Props {
  runResult: RunResult;
  id: number;
  site?: Site;
}

const usageHint =
  "Choose a line to see the corresponding line, or a local.get, local.set or local.tee to see its data flow.";

function describeFlow({ kind, local, reachedBy, onEntry, feeds, hasOneDefinition }: DataFlow): string {
  const definitionNote = hasOneDefinition ? ` Local ${local} has one definition.` : "";
  if (kind === "write")
    return `This write of local ${local} feeds ${formatCount(feeds.length, "read")}.${definitionNote}`;
  const sources = [
    onEntry && (onEntry === "argument" ? "the argument" : "the initial zero"),
    reachedBy.length > 0 && formatCount(reachedBy.length, "write"),
  ].filter(Boolean);
  if (sources.length === 0) return "This read is never reached.";
  return `This read of local ${local} is reached by ${sources.join(" and ")}, and feeds ${formatCount(feeds.length, "write")}.${definitionNote}`;
}

function listMarkedLines(marks: Record<Side, Marks>): LineLocation[] {
  return (["input", "output"] as const).flatMap((side) =>
    [...marks[side].keys()].sort((a, b) => a - b).map((line) => ({ side, line })),
  );
}

function createPanes({ source, target, targetSide, texts, siteMarks }: ComparedFunctions): Record<Side, Pane> {
  const createPane = (side: Side, title: string): Pane => ({
    ...texts[side],
    title,
    currentLine: siteMarks?.pivot[side === "input" ? 0 : 1],
    signatureRange: siteMarks?.signatureRanges?.[side],
  });
  const targetTitle = target ? `${targetSide === "input" ? "Merged into" : "Output"}: ${target.title}` : "Output";
  return { input: createPane("input", `Input: ${source.title}`), output: createPane("output", targetTitle) };
}

function LoadedComparison({ runResult, compared }: { runResult: RunResult; compared: ComparedFunctions }): JSX.Element {
  const { source, target, targetSide, texts, siteMarks, firstLine } = compared;
  const [selectedLine, setSelectedLine] = useState<LineLocation>();
  const [revealedLine, setRevealedLine] = useState<LineLocation | undefined>(firstLine);
  const { value: flow, error } = useAsync(async () => {
    if (!selectedLine || !/^\s*local\./.test(texts[selectedLine.side].lines[selectedLine.line] ?? "")) return undefined;
    const { id } = (selectedLine.side === "input" ? source : target) as FunctionEntry;
    return runResult.session.getDataFlow(
      selectedLine.side === "input" ? "input" : targetSide,
      id,
      texts[selectedLine.side].offsets[selectedLine.line] as number,
    );
  }, [selectedLine?.side, selectedLine?.line]);

  const panes = useMemo(() => createPanes(compared), [compared]);
  const marks = useMemo(() => {
    const selectionMarks = selectedLine && computeSelectionMarks(texts, selectedLine, flow);
    const combineMarks = (side: Side): Marks =>
      new Map([...(siteMarks?.[side] ?? []), ...(selectionMarks?.[side] ?? [])]);
    return { input: combineMarks("input"), output: combineMarks("output") };
  }, [selectedLine, flow, compared]);

  const markedLines = listMarkedLines(marks);
  function revealNextMark(): void {
    const index = markedLines.findIndex(({ side, line }) => side === revealedLine?.side && line === revealedLine.line);
    setRevealedLine(markedLines[(index + 1) % markedLines.length]);
  }
  function revealSite(): void {
    setSelectedLine(undefined);
    setRevealedLine({ ...firstLine });
  }
  return (
    <>
      <Comparison
        panes={panes}
        pivot={siteMarks?.pivot}
        marks={marks}
        revealedLine={revealedLine}
        onSelect={setSelectedLine}
      />
      <div class="viewer-footer">
        <p class="flow" aria-live="polite">
          {error ?? (flow && describeFlow(flow)) ?? usageHint}
        </p>
        {siteMarks && (
          <button type="button" onClick={revealSite}>
            Back to the site
          </button>
        )}
        {markedLines.length > 1 && (
          <button type="button" onClick={revealNextMark}>
            Next mark
          </button>
        )}
      </div>
    </>
  );
}

export function FunctionComparison({ runResult, id, site }: Props): JSX.Element {
  const key = JSON.stringify([id, site]);
  const { value: compared, error } = useAsync(() => runResult.session.compareFunction(id, site), [key]);
  if (!compared) return <LoadingState error={error} />;
  const explanation = compared.siteMarks?.explanation;
  return (
    <>
      {explanation && <p class="site-explanation">{explanation}</p>}
      <LoadedComparison key={key} runResult={runResult} compared={compared} />
    </>
  );
}
