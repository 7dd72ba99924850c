// Controls for the policy fields that declare assumptions that Whittle cannot verify.
import type { JSX } from "preact";
import { useEffect, useId, useState } from "preact/hooks";
import type { Policy, RefCounts } from "wasm-whittle";
import { input, policy, updatePolicy } from "../state/input";
import { Checkbox, Field, SegmentedControl } from "../widgets/controls";

const factsPolicyHints = {
  ignore: "A compiler.facts section is only validated and counted.",
  hints: "Its hints may guide inlining. They cannot change behaviour.",
  trust: "Risky: its assertions may be assumed to be true. Anyone can forge the section.",
};

export function countAssumptions({ trapsNeverHappen, closedWorld, privateStack, facts, refCounts }: Policy): number {
  return [trapsNeverHappen, closedWorld, privateStack, facts === "trust", refCounts].filter(Boolean).length;
}

export function FactsPolicy(): JSX.Element {
  const hint = useId();
  const facts = policy.value.facts ?? "ignore";
  return (
    <div class="field">
      <span class="label">Compiler facts</span>
      <SegmentedControl
        label="Compiler facts"
        describedBy={hint}
        options={[
          ["ignore", "Ignore"],
          ["hints", "Hints"],
          ["trust", "Trust"],
        ]}
        value={facts}
        onChange={(selected) => updatePolicy({ facts: selected === "ignore" ? undefined : selected })}
      />
      <p id={hint} class="hint">
        {factsPolicyHints[facts]}
      </p>
    </div>
  );
}

/** Sets `policy.refCounts` only when both required names, `retain` and `release`, are non-empty. */
function ReferenceCounts(): JSX.Element {
  const { refCounts } = policy.value;
  const [partialNames, setPartialNames] = useState<Partial<RefCounts>>({});
  useEffect(() => setPartialNames({}), [input.value.id]);
  const names = refCounts ?? partialNames;

  function commitName(role: keyof RefCounts, name: string): void {
    const next = { ...names, [role]: name.trim() || undefined };
    const isComplete = next.retain && next.release;
    setPartialNames(isComplete ? {} : next);
    if (isComplete || refCounts) updatePolicy({ refCounts: isComplete ? (next as RefCounts) : undefined });
  }
  const renderField = (role: keyof RefCounts, label: string, placeholder?: string) => (
    <Field
      label={label}
      placeholder={placeholder}
      value={names[role] ?? ""}
      onCommit={(name) => commitName(role, name)}
    />
  );
  return (
    <fieldset>
      <legend>Reference counts</legend>
      <p class="hint">
        Name the first two, and redundant calls to them are removed. The module must release only references that it
        holds.
      </p>
      {renderField("retain", "Retain", "export, import or name")}
      {renderField("release", "Release", "export, import or name")}
      {renderField("releaseShared", "Release, when not the last", "optional")}
    </fieldset>
  );
}

export function Assumptions(): JSX.Element {
  return (
    <>
      <p class="hint notice">Whittle cannot check these. If one is untrue, the output may misbehave.</p>
      <Checkbox
        label="Traps never happen"
        hint="No trap is reached, so checks that could only trap may be removed."
        checked={policy.value.trapsNeverHappen ?? false}
        onChange={(isChecked) => updatePolicy({ trapsNeverHappen: isChecked || undefined })}
      />
      <Checkbox
        label="Closed world"
        hint="The host does not create, cast, read or write objects of the module's private GC types."
        checked={policy.value.closedWorld ?? false}
        onChange={(isChecked) => updatePolicy({ closedWorld: isChecked || undefined })}
      />
      <Checkbox
        label="Private stack"
        hint="Stack frames are used as C, C++ and Rust use them. Not for Go, or a collector that scans the stack."
        checked={policy.value.privateStack ?? false}
        onChange={(isChecked) => updatePolicy({ privateStack: isChecked || undefined })}
      />
      <FactsPolicy />
      <ReferenceCounts />
    </>
  );
}
