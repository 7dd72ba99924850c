// Lays out two panes in rows of one height, so that a line's position is known before either editor is measured.
// CodeMirror's merge view derives its spacers from estimated heights, which misaligns the panes of a long function.
import type { Change } from "@codemirror/merge";
import { type Extension, type Range, StateEffect, StateField, type Text } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, WidgetType } from "@codemirror/view";
import type { Side } from "../workers/functions";

/** The number of unchanged lines that stay visible next to a change. */
const contextLineCount = 4;
const minCollapsedLineCount = 8;

/** Expands the collapsed lines before the change with this index. */
export const expandLines = StateEffect.define<number>();

interface LayoutOptions {
  /** In pixels. */
  rowHeight: number;
  /** If present, unchanged lines are collapsed, and this is called when they are clicked. */
  onExpand?(changeIndex: number): void;
}

class BlockWidget extends WidgetType {
  readonly #height: number;
  readonly #properties: Partial<HTMLElement>;

  constructor(height: number, properties: Partial<HTMLElement> = {}) {
    super();
    this.#height = height;
    this.#properties = properties;
  }

  override get estimatedHeight(): number {
    return this.#height;
  }

  toDOM(): HTMLElement {
    const element = Object.assign(document.createElement("div"), this.#properties);
    element.style.height = `${this.#height}px`;
    return element;
  }
}

/** Returns the lines of `change` on `side`, and the number of empty rows that follow them. */
function getSideRange({ fromA, toA, fromB, toB }: Change, side: Side): { from: number; to: number; padding: number } {
  const [from, to] = side === "input" ? [fromA, toA] : [fromB, toB];
  return { from, to, padding: Math.max(toA - fromA, toB - fromB) - (to - from) };
}

/** Returns the row index of `line` on `side`, if no lines are collapsed. */
export function getRowIndex(changes: Change[], side: Side, line: number): number {
  return changes
    .map((change) => getSideRange(change, side))
    .reduce((row, { to, padding }) => (to <= line ? row + padding : row), line);
}

function createDecorations(doc: Text, changes: Change[], side: Side, options: LayoutOptions): DecorationSet {
  const { rowHeight, onExpand } = options;
  const decorations: Range<Decoration>[] = [];
  const changedLine = Decoration.line({ class: "cm-changedLine" });
  const collapseLines = (from: number, to: number, changeIndex: number) => {
    if (!onExpand || to - from < minCollapsedLineCount) return;
    const widget = new BlockWidget(rowHeight, {
      className: "cm-collapsedLines",
      textContent: `${to - from} unchanged lines`,
      onclick: () => onExpand(changeIndex),
    });
    const decoration = Decoration.replace({ widget, block: true, changeIndex });
    decorations.push(decoration.range(doc.line(from + 1).from, doc.line(to).to));
  };
  let unchangedStart = 0;
  for (const [changeIndex, change] of changes.entries()) {
    const { from, to, padding } = getSideRange(change, side);
    collapseLines(unchangedStart, from - contextLineCount, changeIndex);
    unchangedStart = to + contextLineCount;
    for (let line = from; line < to; line++) decorations.push(changedLine.range(doc.line(line + 1).from));
    if (padding === 0) continue;
    const isAtEnd = to === doc.lines;
    const spacer = Decoration.widget({
      widget: new BlockWidget(padding * rowHeight),
      block: true,
      side: isAtEnd ? 1 : -1,
    });
    decorations.push(spacer.range(isAtEnd ? doc.length : doc.line(to + 1).from));
  }
  collapseLines(unchangedStart, doc.lines, changes.length);
  return Decoration.set(decorations, true);
}

/** Returns the extension that highlights `changes` on `side`, and pads each to its height on the other side. */
export function createRowLayout(changes: Change[], side: Side, options: LayoutOptions): Extension {
  return StateField.define<DecorationSet>({
    create: ({ doc }) => createDecorations(doc, changes, side, options),
    update(decorations, { effects }) {
      const expanded = effects.find((effect) => effect.is(expandLines));
      if (!expanded) return decorations;
      return decorations.update({ filter: (_from, _to, { spec }) => spec.changeIndex !== expanded.value });
    },
    provide: (field) => EditorView.decorations.from(field),
  });
}
