import type { JSX } from "preact";
import { updatePolicy } from "../state/input";
import { EmptyState } from "../widgets/controls";

export function FullReportPrompt(): JSX.Element {
  return (
    <EmptyState>
      <p>This needs the full report, which the policy has off.</p>
      <button type="button" onClick={() => updatePolicy({ report: undefined })}>
        Run with the full report
      </button>
    </EmptyState>
  );
}
