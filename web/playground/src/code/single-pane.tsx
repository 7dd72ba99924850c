// A single listing with an independent scroll position.
import { EditorView } from "@codemirror/view";
import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { createListingConfig, type Pane } from "./listing";

export function SinglePane({ pane }: { pane: Pane }): JSX.Element {
  const parent = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    const view = new EditorView({ ...createListingConfig(pane, () => {}), parent: parent.current as HTMLElement });
    return () => view.destroy();
  }, [pane]);
  return <div ref={parent} class="panes single" />;
}
