// Detects modules that must not be optimized: feature tests, component adapters and .NET assemblies.
import { getCodeSize } from "../engine/code-size.js";
import { hasTargetEngines } from "../engines.js";
import type { Inspection, Optimizer, WhittleError } from "../index.js";
import { iterateSections } from "../sections.js";
import type { FilePolicy } from "./options.js";

export const skipReasons = {
  assembly: "it is a .NET assembly",
  adapter: "it is a component adapter, which jco and wasm-tools need with its names",
  formatPinned: (fileName: string): string => `${fileName} holds a digest of it`,
  excluded: '"include" or "exclude" filters it out',
  engine: "it is Whittle's own engine",
  postBuild: "it was copied to the output outside the bundler; run the whittle command on it",
  featureTest: "it looks like a test of whether an engine has a feature",
};

export const formatSkipMessage = (reason: string): string => `left as it is: ${reason}`;

/** A smaller module is likely to be a feature test, and optimizing it saves few bytes. */
export const minModuleBytes = 128;
/** The maximum size of a feature test, excluding custom sections. */
const maxFeatureTestBytes = 512;

/** Whether `file` wraps a .NET assembly, which the .NET runtime and debugger read at fixed offsets. */
export function isDotNetAssembly(file: Uint8Array): boolean {
  // Matches the export entry: name length, name and kind.
  return Buffer.from(file.buffer, file.byteOffset, file.length).includes("\x10getWebcilPayload\0");
}

/** Of the modules that the engine rejects with `wrong-file`, only a component adapter has this import. */
function importsFromMainModule(file: Uint8Array): boolean {
  const importSectionId = 2;
  for (const { id, payload } of iterateSections(file))
    if (id === importSectionId) return Buffer.from(payload).includes("\x0f__main_module__");
  return false;
}

/** Returns the reason to skip `file` instead of failing with `error`, or undefined if the build must fail. */
export function getSkipReason(error: WhittleError, file: Uint8Array): string | undefined {
  if (error.code === "wrong-file" && importsFromMainModule(file)) return skipReasons.adapter;
  if (error.code === "target" && file.length < minModuleBytes) return skipReasons.featureTest;
  return error.code === "unsupported" && file.length < minModuleBytes ? skipReasons.featureTest : undefined;
}

function getSizeWithoutCustomSections({ size, sections }: Inspection): number {
  return sections.reduce((rest, section) => rest - (section.custom ? section.size : 0), size);
}

/**
 * Whether `original` is a feature test: a small module with no exported function, or with a feature that optimization
 * removes.
 */
export async function isFeatureTest(
  optimizer: Optimizer,
  original: Uint8Array,
  optimized: Uint8Array,
  policy: FilePolicy,
): Promise<boolean> {
  if (getCodeSize(original) > maxFeatureTestBytes) return false;
  const before = await optimizer.inspect(original);
  if (getSizeWithoutCustomSections(before) > maxFeatureTestBytes) return false;
  const hasFunctions = before.exportedFunctions.length > 0;
  if (!hasFunctions && before.imports.length === 0) return true;
  // A policy that removes features or exports is explicit, and the application may not load without it.
  if (policy.keepExports || policy.dropExports?.length || (policy.lower?.length && before.lowerable.length > 0))
    return false;
  if (!hasFunctions) return true;
  // Feature lowering by `target` or `lower` is explicit too, unless the module is smaller than `minModuleBytes`.
  if ((hasTargetEngines(policy.target) || policy.lower?.length) && original.length >= minModuleBytes) return false;
  const after = await optimizer.inspect(optimized);
  return before.features.some((feature) => !after.features.includes(feature));
}
