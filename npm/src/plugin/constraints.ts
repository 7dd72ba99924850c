// Checks a module that ships unoptimized against `target` and `budget`. An optimized module meets `target` by
// construction.
import { findOverruns, type Sizes } from "../budget.js";
import { findUnsupportedFeatures, hasTargetEngines } from "../engines.js";
import type { Optimizer, WhittleError } from "../index.js";
import { describeFailure } from "../text.js";
import type { FilePolicy } from "./options.js";
import { formatSkipMessage, isFeatureTest, minModuleBytes, skipReasons } from "./skip-reasons.js";
import type { FinalModule } from "./status-table.js";

export interface Diagnostics {
  errors: string[];
  warnings: string[];
}

/** Returns an error message if the module `bytes`, skipped for `skipReason`, may not load on `policy.target`. */
export async function findTargetViolation(
  optimizer: Optimizer,
  bytes: Uint8Array,
  policy: FilePolicy,
  skipReason: string,
): Promise<string | undefined> {
  // A feature test is intended to fail on some engines, and no engine loads an adapter directly.
  if (!hasTargetEngines(policy.target) || bytes.length < minModuleBytes || skipReason === skipReasons.adapter)
    return undefined;
  const clausesByFeature = findUnsupportedFeatures(policy.target);
  const inspection = await optimizer.inspect(bytes).catch((error: WhittleError) => error);
  if (inspection instanceof Error) return `it cannot be checked against "target": ${describeFailure(inspection)}`;
  const features = inspection.neededFeatures.filter((feature) => feature in clausesByFeature);
  if (features.length === 0 || (await isFeatureTest(optimizer, bytes, bytes, policy))) return undefined;
  const uses = features.map((feature) => `it uses ${feature}, which ${clausesByFeature[feature]}`);
  return [...uses, `it is ${formatSkipMessage(skipReason)}`].join("; ");
}

/** Whether `bytes` end within a section, as the first fragment of a split base64 string does. */
function isTruncated(optimizer: Optimizer, bytes: Uint8Array): Promise<boolean> {
  return optimizer.inspect(bytes).then(
    () => false,
    ({ code }: WhittleError) => code === "malformed",
  );
}

export async function checkSkippedModule(
  optimizer: Optimizer,
  { name, bytes, kind, skipReason = "" }: FinalModule,
  policy: FilePolicy,
  budget: Partial<Sizes>,
): Promise<Diagnostics> {
  if (!hasTargetEngines(policy.target) && Object.keys(budget).length === 0) return { errors: [], warnings: [] };
  const errors = await findOverruns(bytes, budget);
  if (kind === "fragment" || (!name.endsWith(".wasm") && (await isTruncated(optimizer, bytes))))
    return { errors, warnings: [`it cannot be checked against "target" or "budget": ${skipReason}`] };
  const violation = await findTargetViolation(optimizer, bytes, policy, skipReason);
  return { errors: violation ? [...errors, violation] : errors, warnings: [] };
}
