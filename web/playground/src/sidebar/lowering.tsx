// Controls for `policy.target` (lowering by engine version) and `policy.lower` (lowering by feature).
import type { JSX } from "preact";
import { categories, loweringNames, lowerings } from "../lowerings";
import { policy, updatePolicy } from "../state/input";
import { status } from "../state/run";
import { Checkbox, Field } from "../widgets/controls";
import { toggleItem } from "./toggle-item";

export function TargetField(): JSX.Element {
  function commitTarget(text: string): void {
    // "Safari 15 chrome90" is two engines. The space in "safari tp" and "op_mini all" is part of the entry.
    const engines = text
      .toLowerCase()
      .split(/\s*,\s*|\s+(?!(?:tp|all)\b)(?=[a-z])/)
      .map((entry) => entry.trim().replace(/\s+(?=\d)/, ""))
      .filter(Boolean);
    updatePolicy({ target: engines.length > 0 ? engines : undefined });
  }
  const message = status.value.kind === "failed" ? status.value.failure.message : "";
  return (
    <Field
      label="Target"
      placeholder="safari15, chrome90"
      hint="Engines that must load the output. What they lack is lowered, or else the run fails."
      error={message.startsWith("policy.target ") ? message.replace("policy.target", "This") : undefined}
      value={[policy.value.target ?? []].flat().join(", ")}
      onCommit={commitTarget}
    />
  );
}

export function Lowerings(): JSX.Element {
  const { lower } = policy.value;
  return (
    <>
      {categories.map((category, index) => {
        const members = loweringNames.filter((name) => lowerings[name].category === category);
        const count = members.filter((name) => lower?.includes(name)).length;
        return (
          <details key={category} class="category" open={index === 0}>
            <summary>
              {category} {count > 0 && <span class="count">{count} set</span>}
            </summary>
            {members.map((name) => (
              <Checkbox
                key={name}
                label={lowerings[name].label}
                hint={lowerings[name].hint}
                checked={lower?.includes(name) ?? false}
                onChange={(isChecked) => updatePolicy({ lower: toggleItem(lower, name, isChecked) })}
              />
            ))}
          </details>
        );
      })}
    </>
  );
}
