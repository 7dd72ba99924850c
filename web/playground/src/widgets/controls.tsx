import type { ComponentChildren, JSX } from "preact";
import { useId, useLayoutEffect, useRef, useState } from "preact/hooks";

interface SegmentedControlProps<Value> {
  label: string;
  /** `[value, caption]` pairs. */
  options: readonly (readonly [Value, string])[];
  value: Value;
  describedBy?: string;
  onChange(value: NoInfer<Value>): void;
}

/** A radio group rendered as a horizontal bar. */
export function SegmentedControl<Value extends string>(props: SegmentedControlProps<Value>): JSX.Element {
  const name = useId();
  return (
    <div class="segments" role="radiogroup" aria-label={props.label} aria-describedby={props.describedBy}>
      {props.options.map(([value, caption]) => (
        <label key={value}>
          <input type="radio" name={name} checked={value === props.value} onChange={() => props.onChange(value)} />
          <span>{caption}</span>
        </label>
      ))}
    </div>
  );
}

interface CheckboxProps {
  label: string;
  hint: string;
  checked: boolean;
  disabled?: boolean;
  onChange(checked: boolean): void;
}

export function Checkbox({ label, hint, checked, disabled, onChange }: CheckboxProps): JSX.Element {
  const id = useId();
  return (
    <div class="checkbox-field">
      <input
        id={id}
        type="checkbox"
        checked={checked}
        disabled={disabled}
        aria-describedby={`${id}-hint`}
        onChange={(event) => onChange(event.currentTarget.checked)}
      />
      <label for={id}>{label}</label>
      <p id={`${id}-hint`} class="hint">
        {hint}
      </p>
    </div>
  );
}

interface FieldProps {
  label: string;
  hint?: string;
  value: string;
  isMultiline?: boolean;
  placeholder?: string;
  /** Validation message, displayed instead of `hint`. */
  error?: string;
  /** Called on Enter or blur, not on each keystroke, because a partial value is usually invalid. */
  onCommit(value: string): void;
}

export function Field({ label, hint, error, value, isMultiline, placeholder, onCommit }: FieldProps): JSX.Element {
  const id = useId();
  const field = useRef<HTMLInputElement & HTMLTextAreaElement>(null);
  // Updates the existing element, because replacing it would lose the focus.
  useLayoutEffect(() => {
    if (field.current && field.current.value !== value) field.current.value = value;
  }, [value]);
  const commonProps = {
    id,
    ref: field,
    placeholder,
    spellcheck: false,
    "aria-invalid": error !== undefined,
    "aria-describedby": (error ?? hint) && `${id}-hint`,
    onChange: (event: { currentTarget: { value: string } }) => onCommit(event.currentTarget.value),
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {isMultiline ? <textarea rows={2} {...commonProps} /> : <input type="text" {...commonProps} />}
      {(error ?? hint) && (
        <p id={`${id}-hint`} class={error ? "error" : "hint"}>
          {error ?? hint}
        </p>
      )}
    </div>
  );
}

export function FileButton(props: { label: string; primary?: boolean; onFile(file: File): void }): JSX.Element {
  function onChange({ currentTarget: picker }: { currentTarget: HTMLInputElement }): void {
    const file = picker.files?.[0];
    // Reset the input, so that selecting the same file again fires `change`.
    picker.value = "";
    if (file) props.onFile(file);
  }
  return (
    <label class={props.primary ? "button primary" : "button"}>
      {props.label}
      <input class="visually-hidden" type="file" onChange={onChange} />
    </label>
  );
}

export function CopyButton({
  label,
  text,
  successMessage = "Copied",
}: {
  label: string;
  text: string;
  successMessage?: string;
}): JSX.Element {
  const [notice, setNotice] = useState<string>();
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  async function copyText(): Promise<void> {
    try {
      await navigator.clipboard.writeText(text);
      setNotice(successMessage);
    } catch {
      setNotice("The browser refused to copy");
    }
    clearTimeout(timer.current);
    timer.current = setTimeout(() => setNotice(undefined), 4000);
  }
  return (
    <div class="copy">
      <button type="button" onClick={copyText}>
        {label}
      </button>
      <div aria-live="polite">{notice && <span class="copy-notice">{notice}</span>}</div>
    </div>
  );
}

/** An active filter. A click calls `onRemove`. */
export function Chip({ label, onRemove }: { label: string; onRemove(): void }): JSX.Element {
  return (
    <button type="button" class="chip" title="Remove this filter" onClick={onRemove}>
      <span class="name">{label}</span> ×
    </button>
  );
}

export function EmptyState({ children }: { children: ComponentChildren }): JSX.Element {
  return <div class="empty">{children}</div>;
}

/** A loading placeholder, or `error` if loading failed. */
export function LoadingState({ error }: { error?: string }): JSX.Element {
  return <EmptyState>{error ? <p role="alert">{error}</p> : <p class="delayed">Loading…</p>}</EmptyState>;
}
