// Two texts side by side, in one scroll container.
import { EditorView, panels } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef } from "preact/hooks";
import type { Side } from "../workers/functions";
import { alignPanes, type LinePair } from "./alignment";
import { createListingConfig, type Marks, type Pane, type SignatureRange, setMarks } from "./listing";
import { createRowLayout, expandLines, getRowIndex } from "./row-layout";

export interface LineLocation {
  side: Side;
  /** Zero-based line index. */
  line: number;
}

interface Props {
  panes: Record<Side, Pane>;
  /** Two lines to align vertically. */
  pivot?: LinePair;
  marks?: Record<Side, Marks>;
  /** Scrolled into view whenever the object's identity changes. */
  revealedLine?: LineLocation;
  collapsesUnchanged?: boolean;
  onSelect?(line: LineLocation): void;
}

const sides = ["input", "output"] as const;
/** In pixels. CodeMirror scales a taller document, so its rows no longer have one height. */
const maxUnscaledHeight = 7e6;
const minVisibleRowCount = 5;

const getRowHeight = (scroller: HTMLElement): number => Number.parseFloat(getComputedStyle(scroller).lineHeight);

/** Centres `row` in the part of `scroller` that is inside the window, without scrolling the page. */
function scrollRowToCenter(scroller: HTMLElement, row: number): void {
  const rowHeight = getRowHeight(scroller);
  const { top, height } = scroller.getBoundingClientRect();
  const [start, end] = [Math.max(0, -top), Math.min(height, window.innerHeight - top)];
  const center = end - start >= minVisibleRowCount * rowHeight ? (start + end) / 2 : height / 2;
  scroller.scrollTop = (row + 0.5) * rowHeight - center;
}

/** Scrolls `editor` horizontally to `range`, or to the start of its lines if there is none. */
function scrollToRange(editor: EditorView, range: SignatureRange | undefined): void {
  const { scrollDOM, contentDOM } = editor;
  scrollDOM.scrollLeft = 0;
  if (!range) return;
  editor.requestMeasure({
    read() {
      const [start, end] = [editor.coordsAtPos(range.from, 1), editor.coordsAtPos(range.to, -1)];
      const [left, right] = [contentDOM.getBoundingClientRect().left, scrollDOM.getBoundingClientRect().right];
      if (!start || !end || end.right < right) return 0;
      return Math.min(start.left - left, (start.left + end.right - left - right) / 2);
    },
    write: (distance) => scrollDOM.scrollBy(distance, 0),
  });
}

export function Comparison({ panes, pivot, marks, revealedLine, collapsesUnchanged, onSelect }: Props): JSX.Element {
  const scrollerRef = useRef<HTMLDivElement>(null);
  // A search panel inside one editor would shift its rows.
  const searchPanelRef = useRef<HTMLDivElement>(null);
  const editors = useRef<Record<Side, EditorView>>(null);
  const listener = useRef(onSelect);
  listener.current = onSelect;
  const changes = useMemo(() => alignPanes(panes.input, panes.output, pivot), [panes, pivot]);
  const getContentHeight = (scroller: HTMLElement) =>
    getRowIndex(changes, "input", panes.input.lines.length) * getRowHeight(scroller);

  useLayoutEffect(() => {
    const scroller = scrollerRef.current as HTMLElement;
    const onExpand = (changeIndex: number) => {
      for (const side of sides) editors.current?.[side].dispatch({ effects: expandLines.of(changeIndex) });
    };
    const options = { rowHeight: getRowHeight(scroller), onExpand: collapsesUnchanged ? onExpand : undefined };
    // Until an editor is measured it underestimates its height, which would limit `scrollTop`.
    const contentHeight = collapsesUnchanged ? 0 : Math.min(getContentHeight(scroller), maxUnscaledHeight);
    scroller.style.setProperty("--content-height", `${contentHeight}px`);
    const createEditor = (side: Side, index: number) =>
      new EditorView({
        parent: scroller,
        ...createListingConfig(panes[side], (line) => listener.current?.({ side, line }), [
          createRowLayout(changes, side, options),
          panels({ topContainer: searchPanelRef.current?.children[index] as HTMLElement }),
          EditorView.editorAttributes.of({ class: side === "input" ? "cm-merge-a" : "cm-merge-b" }),
        ]),
      });
    const [input, output] = sides.map(createEditor) as [EditorView, EditorView];
    editors.current = { input, output };
    scroller.scrollTop = 0;
    return () => {
      input.destroy();
      output.destroy();
    };
  }, [changes, collapsesUnchanged]);

  useLayoutEffect(() => {
    if (!marks) return;
    for (const side of sides) editors.current?.[side].dispatch({ effects: setMarks.of(marks[side]) });
  }, [changes, marks]);

  useLayoutEffect(() => {
    if (!revealedLine || !editors.current) return;
    const scroller = scrollerRef.current as HTMLElement;
    const row = getRowIndex(changes, revealedLine.side, revealedLine.line);
    const editor = editors.current[revealedLine.side];
    if (getContentHeight(scroller) <= maxUnscaledHeight) scrollRowToCenter(scroller, row);
    else
      editor.dispatch({
        effects: EditorView.scrollIntoView(editor.state.doc.line(revealedLine.line + 1).from, { y: "center" }),
      });
    for (const side of sides)
      scrollToRange(
        editors.current[side],
        row === getRowIndex(changes, side, 0) ? panes[side].signatureRange : undefined,
      );
  }, [changes, revealedLine]);

  return (
    <div class="comparison">
      <div class="pane-titles">
        <span title={panes.input.title}>{panes.input.title}</span>
        <span title={panes.output.title}>{panes.output.title}</span>
      </div>
      <div ref={searchPanelRef} class="search-panels">
        <div />
        <div />
      </div>
      <div class="panes">
        <div ref={scrollerRef} class="aligned-panes" />
      </div>
    </div>
  );
}
