// View state that persists across tab switches and policy changes, scoped to the current input and core module.
import { type Signal, signal } from "@preact/signals";
import { coreModule, input } from "./input";

const signals = new Map<string, Signal<unknown>>();

export function getPersistentSignal<Value>(key: string, initial: Value): Signal<Value> {
  const scopedKey = `${input.peek().id} ${coreModule.peek()} ${key}`;
  if (!signals.has(scopedKey)) signals.set(scopedKey, signal(initial));
  return signals.get(scopedKey) as Signal<Value>;
}
