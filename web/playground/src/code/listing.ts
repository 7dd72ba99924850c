// One pane of a comparison: a read-only function listing with line highlights.
import { standardKeymap } from "@codemirror/commands";
import {
  EditorState,
  type EditorStateConfig,
  type Extension,
  RangeSetBuilder,
  StateEffect,
  StateField,
  Text,
} from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView, keymap, lineNumbers, MatchDecorator } from "@codemirror/view";
import { createCommonExtensions } from "./common";

/**
 * The value of a line's `data-mark` attribute. `place`: the rewrite site. `inlined`: code that replaced a call.
 * `related`: another instruction involved in the rewrite. `gap-above`, `gap-below`: adjacent to a removed instruction.
 * `chosen`: the selected line, or its corresponding line in the other pane. `reaches`, `fed`: incoming and outgoing
 * data flow of the selected line. `loops`: both.
 */
export type Mark = "place" | "inlined" | "related" | "gap-above" | "gap-below" | "chosen" | "reaches" | "fed" | "loops";
/** Keyed by zero-based line index. */
export type Marks = Map<number, Mark>;

/** A range of columns in the first line, which is the function's signature. */
export interface SignatureRange {
  from: number;
  to: number;
}

export interface Pane {
  title: string;
  lines: string[];
  /** For each line, an offset in the input, or -1. */
  origins: number[];
  /** Syntax highlighting extension. Defaults to WAT highlighting. */
  language?: Extension;
  /** The index of the line that best represents the rewrite site. */
  currentLine?: number;
  /** The parameter or result that the rewrite changed. */
  signatureRange?: SignatureRange;
}

/** Indentation is clamped to this depth, so that code stays visible in a half-width pane. */
const maxIndentDepth = 14;

export const setMarks = StateEffect.define<Marks>();

const marksField = StateField.define<Marks>({
  create: () => new Map(),
  update: (value, transaction) => transaction.effects.find((effect) => effect.is(setMarks))?.value ?? value,
});

const tokenClasses = ["comment", "variableName", "keyword", "number", "typeName"];

/**
 * Each line can be tokenized independently, so only the viewport is highlighted, without parsing the preceding lines.
 */
const tokenDecorator = new MatchDecorator({
  regexp:
    /(;;.*|\(;.*?;\))|(\$"(?:\\.|[^"\\])*"|\$[^\s()]+)|(^[a-z][\w.]*|\([a-z_]+)|(-?\b\d[\w.+-]*)|(\b[ifv]\d+\b|\b\w*ref\b)/g,
  decorate(add, from, to, match) {
    const group = match.slice(1).findIndex(Boolean);
    add(match[3]?.startsWith("(") ? from + 1 : from, to, Decoration.mark({ class: `tok-${tokenClasses[group]}` }));
  },
});

/** Renders marks and indentation. Indentation is CSS, not text, so the diff ignores changes of nesting depth. */
function decorateLines(view: EditorView, { lines, currentLine }: Pane): DecorationSet {
  const { doc } = view.state;
  const decorations = new RangeSetBuilder<Decoration>();
  for (let number = doc.lineAt(view.viewport.from).number; number <= doc.lineAt(view.viewport.to).number; number++) {
    const depth = Math.min((lines[number - 1] ?? "").search(/\S|$/) / 2, maxIndentDepth);
    const mark = view.state.field(marksField).get(number - 1);
    const attributes = {
      style: `--depth: ${depth}`,
      ...(mark && { "data-mark": mark }),
      ...(number - 1 === currentLine && { "aria-current": "true" }),
    };
    const { from } = doc.line(number);
    decorations.add(from, from, Decoration.line({ attributes }));
  }
  return decorations.finish();
}

export function createListingConfig(
  pane: Pane,
  onSelect: (line: number) => void,
  extension: Extension = [],
): EditorStateConfig {
  const { title, lines, origins, language, signatureRange } = pane;
  const rangeMarks = signatureRange
    ? [Decoration.mark({ tagName: "mark" }).range(signatureRange.from, signatureRange.to)]
    : [];
  const formatOrigin = (number: number) => {
    // The gutter formats a line number past the end to measure its width.
    const origin = number > lines.length ? origins.reduce((a, b) => Math.max(a, b), 0) : (origins[number - 1] ?? -1);
    return origin < 0 ? "" : origin.toString(16);
  };
  const doc = Text.of(lines.map((line) => line.trimStart()));
  return {
    doc,
    // The browser scrolls to the cursor when the pane gets the focus.
    selection: { anchor: doc.line((pane.currentLine ?? 0) + 1).from },
    extensions: [
      createCommonExtensions(title),
      language ?? EditorView.decorations.of((view) => tokenDecorator.createDeco(view)),
      EditorState.readOnly.of(true),
      // Allows keyboard navigation without opening the virtual keyboard on mobile devices.
      EditorView.contentAttributes.of({ inputmode: "none" }),
      keymap.of(standardKeymap),
      lineNumbers({ formatNumber: formatOrigin }),
      marksField,
      EditorView.decorations.of((view) => decorateLines(view, pane)),
      EditorView.outerDecorations.of(Decoration.set(rangeMarks)),
      extension,
      EditorView.updateListener.of(({ selectionSet, state }) => {
        if (selectionSet) onSelect(state.doc.lineAt(state.selection.main.head).number - 1);
      }),
    ],
  };
}
