// Notices about the input, displayed above the result.
import { batch } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import { formatSize } from "../format";
import { coreModule, discardedPolicy, isSourceMapCleared, restoreDiscardedPolicy } from "../state/input";
import { isLinkInvalid } from "../state/link";
import { resetNavigation, view } from "../state/navigation";
import { runResult } from "../state/run";

function LinkButton({ onClick, children }: { onClick(): void; children: ComponentChildren }): JSX.Element {
  return (
    <button type="button" class="link" onClick={onClick}>
      {children}
    </button>
  );
}

function CoreModules({ sizes, selectedIndex }: { sizes: number[]; selectedIndex: number }): JSX.Element {
  function selectCoreModule(index: number): void {
    batch(() => {
      coreModule.value = index;
      resetNavigation(view.value);
    });
  }
  return (
    <label class="notice plain">
      This is a component. The sizes are those of all of it, and the views show its{" "}
      <select
        aria-label="Core module"
        value={selectedIndex}
        onChange={(event) => selectCoreModule(Number(event.currentTarget.value))}
      >
        {sizes.map((size, index) => (
          <option key={index} value={index}>
            core module {index + 1} of {sizes.length} ({formatSize(size)})
          </option>
        ))}
      </select>
    </label>
  );
}

export function Notices(): JSX.Element {
  const component = runResult.value?.component;
  return (
    <>
      {isLinkInvalid.value && (
        <p class="notice" role="alert">
          The link was cut short or damaged, so it was not used.{" "}
          <LinkButton onClick={() => (isLinkInvalid.value = false)}>Dismiss</LinkButton>
        </p>
      )}
      {discardedPolicy.value && (
        <p class="notice">
          This may be another module, so the assumptions and export lists of{" "}
          {discardedPolicy.value.name ? <bdi>“{discardedPolicy.value.name}”</bdi> : "the last one"} were not carried
          over. <LinkButton onClick={restoreDiscardedPolicy}>Use its assumptions and exports again</LinkButton>
          {" · "}
          <LinkButton onClick={() => (discardedPolicy.value = undefined)}>Dismiss</LinkButton>
        </p>
      )}
      {isSourceMapCleared.value && (
        <p class="notice">
          The source map was cleared, because it describes the previous file.{" "}
          <LinkButton onClick={() => (isSourceMapCleared.value = false)}>Dismiss</LinkButton>
        </p>
      )}
      {component && component.sizes.length > 0 && <CoreModules {...component} />}
    </>
  );
}
