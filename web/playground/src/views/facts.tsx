// Lists the applied, blocked and rejected facts of a `compiler.facts` section.
import type { ComponentChildren, JSX } from "preact";
import type { FactsReport } from "wasm-whittle";
import { formatCount, formatNumber } from "../format";
import { FactsPolicy } from "../sidebar/assumptions";
import { areFactsIgnoredByLowering, findDisabledReason } from "../skip-reasons";
import { showRewrites } from "../state/navigation";
import { loadPasses } from "../state/passes";
import type { RunResult } from "../state/run";
import { useAsync } from "../widgets/use-async";
import { RejectionList } from "./rejected-facts";

const sumValues = (counts: object): number => Object.values(counts).reduce((sum, count) => sum + count, 0);

function Group(props: { title: string; count: number; children: ComponentChildren }): JSX.Element {
  return (
    <section class="card" aria-label={props.title}>
      <div class="card-header">
        <h3>{props.title}</h3>
        <strong class="number">{formatNumber(props.count)}</strong>
      </div>
      {props.children}
    </section>
  );
}

function AppliedFacts({ report: { facts, rewrites } }: RunResult): JSX.Element {
  const { value: passes } = useAsync(loadPasses, []);
  const getRuleDescription = (id: string) =>
    passes?.flatMap(({ rules }) => rules).find((rule) => rule.id === id)?.description;
  return (
    <Group title="Applied" count={facts.used}>
      {facts.used === 0 && <p class="hint">No fact contributed to a rewrite.</p>}
      {Object.entries(facts.applied).map(([id, count]) => (
        <p key={id}>
          {rewrites.some((rewrite) => rewrite.id === id) ? (
            <button type="button" class="link" onClick={() => showRewrites({ rule: id })}>
              {id}
            </button>
          ) : (
            id
          )}
          , {formatCount(count, "time")}. {getRuleDescription(id)}
        </p>
      ))}
      {facts.useless > 0 && <p>Valid and allowed, but used by no rewrite: {formatCount(facts.useless, "fact")}.</p>}
    </Group>
  );
}

function BlockedFacts(run: RunResult): JSX.Element {
  const { assertions, hints } = run.report.facts.blocked;
  const count = assertions + hints;
  if (count > 0 && areFactsIgnoredByLowering(run))
    return (
      <Group title="Blocked by lowering" count={count}>
        <p>
          Lowering a whole feature, such as SIMD, changes the code that facts describe, so even Trust ignores them. To
          use them, turn off that lowering, or the target that needs it.
        </p>
      </Group>
    );
  return (
    <Group title="Blocked by the policy" count={count}>
      {count === 0 && <p class="hint">No valid fact is blocked.</p>}
      {assertions > 0 && (
        <p>
          Trust would allow {formatCount(assertions, "assertion")}. A false one can change what the module does, so no
          other policy uses them.
        </p>
      )}
      {hints > 0 && <p>Hints or Trust would allow {formatCount(hints, "hint")}. No hint can change behaviour.</p>}
    </Group>
  );
}

function RejectedFacts({ runResult }: { runResult: RunResult }): JSX.Element {
  const { rejected, rejections } = runResult.report.facts;
  const count = sumValues(rejected);
  return (
    <Group title="Rejected" count={count}>
      {count === 0 && <p class="hint">No fact was rejected.</p>}
      <RejectionList runResult={runResult} />
      {count > rejections.length && <p class="hint">The first {rejections.length} are listed.</p>}
    </Group>
  );
}

function DisabledPassNotice({ noun, reason }: { noun: string; reason: string | undefined }): JSX.Element | null {
  if (!reason) return null;
  return (
    <p class="notice">
      No {noun} is used, because {reason}.
    </p>
  );
}

function describeFactCounts({ seen, rejected }: FactsReport): string {
  const familyCounts = Object.entries(seen).map(([family, count]) => `${family} ${formatNumber(count)}`);
  if (familyCounts.length > 0)
    return `This module has ${formatCount(sumValues(seen), "fact")} (${familyCounts.join(", ")}).`;
  return sumValues(rejected) > 0 ? "This module's section was rejected." : "This module has no facts.";
}

export function Facts({ runResult }: { runResult: RunResult }): JSX.Element {
  const { facts } = runResult.report;
  const hasFacts = sumValues(facts.seen) + sumValues(facts.rejected) > 0;
  return (
    <div class="page">
      <p>
        A compiler knows more than its code says, and can pass that on in a <code>compiler.facts</code> section.{" "}
        {describeFactCounts(facts)}
      </p>
      {hasFacts && (
        <>
          <FactsPolicy />
          <DisabledPassNotice noun="assertion" reason={findDisabledReason("facts", runResult.policy)} />
          <DisabledPassNotice noun="hint" reason={findDisabledReason("hints", runResult.policy)} />
          <AppliedFacts {...runResult} />
          <BlockedFacts {...runResult} />
          <RejectedFacts runResult={runResult} />
        </>
      )}
    </div>
  );
}
