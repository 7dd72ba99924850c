import type { JSX } from "preact";
import { useEffect, useState } from "preact/hooks";
import logo from "./logo.svg";
import { InputPanel } from "./sidebar/input-panel";
import { PolicyPanel } from "./sidebar/policy-panel";
import { openFile } from "./state/input";
import { createUrl, link } from "./state/link";
import { Notices } from "./views/notices";
import { ResultBar } from "./views/result-bar";
import { Views } from "./views/views";
import { CopyButton } from "./widgets/controls";

/**
 * Accepts a file drop anywhere on the page. Listens in the capture phase, so that CodeMirror does not insert it as
 * text.
 */
function DropTarget(): JSX.Element | null {
  const [isDraggingOver, setDraggingOver] = useState(false);
  useEffect(() => {
    const listenerController = new AbortController();
    const addDragListener = (type: "dragover" | "dragleave" | "drop", handler: (event: DragEvent) => void) => {
      const listener = (event: DragEvent) => {
        if (!event.dataTransfer?.types.includes("Files")) return;
        event.preventDefault();
        event.stopPropagation();
        handler(event);
      };
      addEventListener(type, listener, { capture: true, signal: listenerController.signal });
    };
    addDragListener("dragover", () => setDraggingOver(true));
    addDragListener("dragleave", () => setDraggingOver(false));
    addDragListener("drop", (event) => {
      setDraggingOver(false);
      const file = event.dataTransfer?.files[0];
      if (file) openFile(file);
    });
    return () => listenerController.abort();
  }, []);
  return isDraggingOver ? <div class="drop-target">Drop a .wasm or .wat file</div> : null;
}

function Header(): JSX.Element {
  const { hash, hasInput } = link.value;
  return (
    <header>
      <img src={logo} alt="" width="26" height="26" />
      <h1>
        Whittle <span>playground</span>
      </h1>
      <p>See what the optimizer did, and why. Nothing leaves your browser.</p>
      <CopyButton
        label="Copy link"
        text={createUrl(hash)}
        successMessage={hasInput ? "Copied" : "Copied, with the policy and the file's name only"}
      />
    </header>
  );
}

export function App(): JSX.Element {
  return (
    <>
      <Header />
      <aside aria-label="Input and policy">
        <InputPanel />
        <PolicyPanel />
      </aside>
      <main>
        <Notices />
        <ResultBar />
        <Views />
      </main>
      <DropTarget />
    </>
  );
}
