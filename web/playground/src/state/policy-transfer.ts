// Decides which policy fields an input inherits from the inputs that were open before it.
import type { Policy } from "wasm-whittle";
import { examples } from "../examples";
import { getFileStem, type Source } from "../input";
import type { SavedPolicy } from "./saved-policies";

/** The assumptions and symbol names of the input `name`, which were not applied to the current input. */
export interface DiscardedPolicy {
  name: string;
  policy: Policy;
}

export interface PolicyTransfer {
  policy: Policy;
  discarded?: DiscardedPolicy;
  /** The entry that `policy` was restored from. */
  restored?: SavedPolicy;
}

/** The fields that are valid for any module. */
const portableFields = [
  "level",
  "outline",
  "converge",
  "lower",
  "target",
  "debug",
  "stripSections",
  "disable",
  "report",
];
/** The fields that are valid only for the module that they were set for. */
const moduleFields = [
  "trapsNeverHappen",
  "closedWorld",
  "privateStack",
  "facts",
  "refCounts",
  "keepExports",
  "dropExports",
  "noInline",
];

const pickFields = (policy: Policy, fields: string[]): Policy =>
  Object.fromEntries(Object.entries(policy).filter(([field]) => fields.includes(field)));

/** Returns the policy without the values that its example set. Compares by value, because a reload copies them. */
function getUserPolicy({ policy, exampleId }: SavedPolicy): Policy {
  const preset: Policy = examples.find(({ id }) => id === exampleId)?.policy ?? {};
  const userLowerings = policy.lower?.filter((name) => !preset.lower?.includes(name));
  return Object.fromEntries(
    Object.entries({ ...policy, lower: userLowerings?.length ? userLowerings : undefined }).filter(
      ([field, value]) =>
        JSON.stringify(value) !== JSON.stringify(preset[field as keyof Policy]) && value !== undefined,
    ),
  );
}

export const getPortablePolicy = (saved: SavedPolicy): Policy => pickFields(getUserPolicy(saved), portableFields);

function getDiscardedPolicy(saved: SavedPolicy): DiscardedPolicy | undefined {
  const policy = pickFields(getUserPolicy(saved), moduleFields);
  return Object.keys(policy).length > 0 ? { name: saved.name, policy } : undefined;
}

/**
 * Returns the policy for the file `source`. An assumption that is wrong for a module can miscompile it, so assumptions
 * are restored only for the same bytes, or for the file that a link asked for. Otherwise they are `discarded`, for the
 * user to restore. `history` is ordered from the most recently used, and starts with `previous`.
 */
export function transferPolicy(source: Source, previous: SavedPolicy, history: readonly SavedPolicy[]): PolicyTransfer {
  // Older links contain no file name, or the extension `.wasm` for a text file.
  const hasSameName = ({ name }: SavedPolicy) => getFileStem(name) === getFileStem(source.name);
  // A link identifies its file only by name. After a reload, the fingerprint is known too.
  const isMatch = (saved: SavedPolicy) =>
    saved.fingerprint === undefined ? saved.isAwaited && hasSameName(saved) : saved.fingerprint === source.fingerprint;
  if (previous.isAwaited && (isMatch(previous) || previous.name === ""))
    return { policy: previous.policy, restored: previous };
  const restored = history.find(isMatch);
  const restoredPolicy = restored?.policy ?? {};
  const policy = {
    // An example resets the portable fields, so their absence is not the user's choice.
    ...(previous.exampleId
      ? restoredPolicy
      : pickFields(restoredPolicy, [...moduleFields, "sourceMap", "sourceMapURL"])),
    ...getPortablePolicy(previous),
  };
  if (restored && getDiscardedPolicy(restored)) return { policy, restored };
  const candidates = [...history.filter(hasSameName), previous];
  return { policy, restored, discarded: candidates.map(getDiscardedPolicy).find(Boolean) };
}
