// The engine of the calling thread. It is in a separate module, so that the public type declarations do not refer to
// it.
import type { Policy } from "../policy.js";
import { Engine } from "./engine.js";
import { getCompiledEngine } from "./module.js";
import type { Context } from "./operations.js";
import { selectVariant } from "./variants.js";

const engine = /* @__PURE__ */ new Engine();

/** Loads the variant that `operation` needs with `policy`, and returns the context for running it on this thread. */
export async function createContext(
  operation: string,
  policy?: Policy,
  onProgress: Context["onProgress"] = () => {},
): Promise<Context> {
  return { engine, compiled: await getCompiledEngine(selectVariant(operation, policy)), onProgress };
}
