import { search, searchKeymap } from "@codemirror/search";
import type { Extension } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap } from "@codemirror/view";

/** Returns the extensions that all editors share. styles/code.css defines the light and dark colours. */
export const createCommonExtensions = (label: string): Extension => [
  highlightSpecialChars(),
  search({ top: true }),
  keymap.of(searchKeymap),
  EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
];
