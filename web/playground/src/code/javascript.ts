// CodeMirror extensions for JavaScript. Imported dynamically, so that the parser loads on demand.
import { LRLanguage, syntaxHighlighting } from "@codemirror/language";
import type { Extension } from "@codemirror/state";
import { EditorView } from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";
import { parser } from "@lezer/javascript";

export const javascript: Extension = [
  LRLanguage.define({ parser }),
  syntaxHighlighting(classHighlighter),
  EditorView.lineWrapping,
];
