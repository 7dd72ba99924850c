import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { wast } from "@codemirror/lang-wast";
import { bracketMatching, syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import type { Failure } from "../failure";
import { createCommonExtensions } from "./common";

interface Props {
  /** Key of the cached editor state, which preserves the selection and undo history when inputs are switched. */
  id: string;
  text: string;
  failure: Failure | undefined;
  onChange(text: string): void;
}

const editorStates = new Map<string, EditorState>();

function createState(doc: string): EditorState {
  return EditorState.create({
    doc,
    extensions: [
      createCommonExtensions("The module, in the text format"),
      wast(),
      syntaxHighlighting(classHighlighter),
      lineNumbers(),
      lintGutter(),
      history(),
      bracketMatching(),
      keymap.of([...defaultKeymap, ...historyKeymap]),
    ],
  });
}

function createDiagnostics({ doc }: EditorState, failure: Failure | undefined): Diagnostic[] {
  if (!failure?.location) return [];
  const line = doc.line(Math.min(failure.location.line, doc.lines));
  const from = Math.min(line.from + failure.location.column - 1, line.to);
  return [{ from, to: line.to, severity: "error", message: failure.message }];
}

export function TextEditor({ id, text, failure, onChange }: Props): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(null);
  const listener = useRef(onChange);
  listener.current = onChange;

  useLayoutEffect(() => {
    const state = editorStates.get(id) ?? createState(text);
    const view = new EditorView({
      parent: parent.current as HTMLElement,
      state,
      scrollTo: EditorView.scrollIntoView(state.selection.main, { y: "center" }),
      dispatchTransactions(transactions) {
        view.update(transactions);
        editorStates.set(id, view.state);
        if (transactions.some(({ docChanged }) => docChanged)) listener.current(view.state.doc.toString());
      },
    });
    editor.current = view;
    return () => view.destroy();
  }, [id]);

  useEffect(() => {
    const view = editor.current as EditorView;
    const diagnostics = createDiagnostics(view.state, failure);
    view.dispatch(setDiagnostics(view.state, diagnostics));
    // Do not scroll while the editor has focus, because the user may be typing.
    if (diagnostics[0] && !view.hasFocus)
      view.dispatch({ effects: EditorView.scrollIntoView(diagnostics[0].from, { y: "center" }) });
  }, [id, failure]);

  return <div ref={parent} class="text-editor" />;
}
