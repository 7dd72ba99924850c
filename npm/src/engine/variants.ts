// The engine has two variants, to reduce the download size for an `optimize` call with a basic policy. See
// docs/hosts.md.
import type { Lowering, Policy } from "../policy.js";

export const engineFileNames = { small: "whittle.wasm", full: "whittle-full.wasm" };
export type Variant = keyof typeof engineFileNames;

/** The complement of `kFeatureLowerings` in the core. */
const smallVariantLowerings: Lowering[] = ["js", "sign-ext", "nontrapping-fptoint", "bulk-memory"];

/**
 * Returns a variant that can run `operation` with `policy` on any input. The conditions cover every call of
 * `getExtensions()` in the core. `policy` has not been validated; either variant rejects an invalid policy.
 */
export function selectVariant(operation: string, policy?: Policy): Variant {
  if (operation !== "optimize") return "full";
  const { debug, lower, target } = policy ?? {};
  const lowersFeatures = Array.isArray(lower) && lower.some((name) => !smallVariantLowerings.includes(name));
  // The lowerings that `target` enables depend on the input's features, which only the engine can determine.
  return debug === "lines" || lowersFeatures || target?.length ? "full" : "small";
}

/** Returns "full" if `engine` exports `markFullVariant`, which web/full_variant.cpp defines. */
export function detectVariant(engine: WebAssembly.Module): Variant {
  return WebAssembly.Module.exports(engine).some(({ name }) => name === "markFullVariant") ? "full" : "small";
}
