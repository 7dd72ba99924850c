import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { PassDescription, RuleDescription } from "wasm-whittle";
import { formatCount } from "../format";
import { policy, updatePolicy } from "../state/input";
import { loadPasses } from "../state/passes";
import { Checkbox, LoadingState } from "../widgets/controls";
import { useAsync } from "../widgets/use-async";
import { toggleItem } from "./toggle-item";

const isEnabled = (id: string): boolean => !policy.value.disable?.includes(id);

function Switch({ entry, disabled }: { entry: RuleDescription; disabled?: boolean }): JSX.Element {
  return (
    <Checkbox
      label={entry.id}
      hint={entry.description}
      checked={isEnabled(entry.id)}
      disabled={disabled}
      onChange={(isChecked) => updatePolicy({ disable: toggleItem(policy.value.disable, entry.id, !isChecked) })}
    />
  );
}

function Rules({ pass }: { pass: PassDescription }): JSX.Element {
  const [isOpen, setOpen] = useState(false);
  const disabledCount = pass.rules.filter(({ id }) => !isEnabled(id)).length;
  return (
    <details class="rules" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        {formatCount(pass.rules.length, "rule")}
        {disabledCount > 0 && `, ${disabledCount} off`}
      </summary>
      {isOpen && pass.rules.map((rule) => <Switch key={rule.id} entry={rule} disabled={!isEnabled(pass.id)} />)}
    </details>
  );
}

export function PassSwitches(): JSX.Element {
  const { value: passes, error } = useAsync(loadPasses, []);
  if (!passes) return <LoadingState error={error} />;
  return (
    <>
      {passes.map((pass) => (
        <div key={pass.id}>
          <Switch entry={pass} />
          {pass.rules.length > 0 && <Rules pass={pass} />}
        </div>
      ))}
    </>
  );
}
