// The parsed options of `whittle INPUT -o OUTPUT`. The engine validates the policy values.
import type { Sizes } from "../budget.js";
import type { Policy } from "../policy.js";
import type { Option } from "./arguments.js";

type UncheckedPolicy = { -readonly [Field in keyof Policy]?: unknown };

export interface Settings {
  /** The value of --policy. Fields of `policy` override it, regardless of the argument order. */
  basePolicy: UncheckedPolicy;
  policyFile?: string;
  policy: UncheckedPolicy;
  budget: Partial<Sizes>;
  output?: string;
  outputDirectory?: string;
  inPlace?: boolean;
  writesText?: boolean;
  report?: string;
  inputSourceMap?: string;
  outputSourceMap?: string;
  symbolMap?: string;
  debugFile?: string;
  threads?: number;
  /** Set by -g. Preserves names, and line information if the input has DWARF. */
  keepsDebugInfo?: boolean;
  stripsNames?: boolean;
  stripsDwarf?: boolean;
  emitsModuleName?: boolean;
  quiet?: boolean;
  summary?: boolean;
  help?: boolean;
  version?: boolean;
}

export const createDefaultSettings = (): Settings => ({ basePolicy: {}, policy: {}, budget: {} });

export type OptionHandler = Option<Settings>["applyOption"];

/** Returns a handler that sets `field` of the settings to `constantValue`, or else to the option's value. */
export const createSetter =
  (field: keyof Settings, constantValue?: true): OptionHandler =>
  (settings, value) =>
    Object.assign(settings, { [field]: constantValue ?? value });

export const createPolicySetter =
  (field: keyof Policy, constantValue?: unknown): OptionHandler =>
  ({ policy }, value) =>
    Object.assign(policy, { [field]: constantValue ?? value });

export const createPolicyAppender =
  (field: keyof Policy, parseItems: (value: string) => string[]): OptionHandler =>
  ({ policy }, value) =>
    Object.assign(policy, { [field]: [...((policy[field] as string[] | undefined) ?? []), ...parseItems(value)] });
