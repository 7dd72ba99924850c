// Bytes saved, by pass.
import type { JSX } from "preact";
import type { Report } from "wasm-whittle";
import { formatNumber, formatSizeDelta } from "../format";
import { showRewrites } from "../state/navigation";
import type { SiteKind } from "../workers/sites";

interface Saving {
  label: string;
  description: string;
  bytes: number;
  /** Length of the list that the row opens, which has rewrites of the `kind`. Both are set only for passes. */
  count?: number;
  kind?: SiteKind;
}

const droppedSectionsLabel = "Dropped sections";
const sumValues = (values: number[]): number => values.reduce((total, value) => total + value, 0);

/** Counts the rewrites of `pass`. Bookkeeping has a separate list, so it is counted only if there are no others. */
function countListedRewrites({ rewrites }: Report, pass: string): Pick<Saving, "count" | "kind"> {
  const rules = rewrites.filter((rule) => rule.pass === pass);
  const mainRules = rules.filter(({ bookkeeping }) => !bookkeeping);
  const [kind, listedRules] =
    mainRules.length > 0 ? (["rewrites", mainRules] as const) : (["bookkeeping", rules] as const);
  return { kind, count: sumValues(listedRules.map(({ count }) => count)) };
}

/** Returns savings whose `bytes` sum to `report.inputSize - report.outputSize`. */
function computeSavings(report: Report): Saving[] {
  const attributedSavings: Saving[] = [
    ...report.passes.map(({ id, description, bytesSaved = 0 }) => ({
      label: id,
      description,
      ...countListedRewrites(report, id),
      bytes: bytesSaved,
    })),
    {
      label: droppedSectionsLabel,
      description: "Names, debugging information, and the sections that the policy drops.",
      bytes: sumValues(report.droppedSections.map(({ size }) => size)),
    },
    {
      label: "Lowering",
      description: "Operations replaced by longer code.",
      bytes: -sumValues(report.lowered.map(({ bytes }) => bytes)),
    },
  ];
  const encodingBytes = report.inputSize - report.outputSize - sumValues(attributedSavings.map(({ bytes }) => bytes));
  return [
    ...attributedSavings,
    { label: "Encoding", description: "Numbers and headers, written in their shortest form.", bytes: encodingBytes },
  ]
    .filter(({ bytes, count }: Saving) => bytes !== 0 || count)
    .sort((a, b) => b.bytes - a.bytes);
}

export function Savings({ report, isMeasured }: { report: Report; isMeasured: boolean }): JSX.Element {
  const savings = computeSavings(report).filter(({ count }) => isMeasured || count);
  // Exclude dropped sections from the scale: they can be so large that the bars of the passes become unreadable.
  const scaled = savings.filter(({ label }) => label !== droppedSectionsLabel);
  const maxBytes = Math.max(1, ...scaled.map(({ bytes }) => Math.abs(bytes)));
  if (savings.length === 0) return <p class="hint">No pass applied a rewrite.</p>;
  return (
    <table class="savings">
      <thead>
        <tr>
          <th>Pass</th>
          <th class="number">Rewrites</th>
          {isMeasured && (
            <th class="number" colSpan={2}>
              Change
            </th>
          )}
        </tr>
      </thead>
      <tbody>
        {savings.map(({ label, description, bytes, count, kind }) => (
          <tr key={label} title={description}>
            <td>
              {count ? (
                <button type="button" class="link" onClick={() => showRewrites({ pass: label, kind })}>
                  {label}
                </button>
              ) : (
                label
              )}
            </td>
            <td class="number">{count ? formatNumber(count) : ""}</td>
            {isMeasured && (
              <>
                <td class="bar">
                  {bytes !== 0 && label !== droppedSectionsLabel && (
                    <div
                      class={bytes < 0 ? "increase" : undefined}
                      style={{ width: `${(100 * Math.abs(bytes)) / maxBytes}%` }}
                    />
                  )}
                </td>
                <td class="number">{bytes === 0 ? "–" : formatSizeDelta(-bytes)}</td>
              </>
            )}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
