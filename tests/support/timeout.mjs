import { setFlagsFromString } from "node:v8";
import { Script } from "node:vm";

// With tiering, V8 does not interrupt a cycle of tail calls.
setFlagsFromString("--no-wasm-dynamic-tiering");
setFlagsFromString("--no-wasm-tier-up");

// Only a `vm.Script` accepts a timeout that interrupts WebAssembly.
const jobScript = new Script("globalThis[Symbol.for('timed job')]()");

/** Runs `job` for at most `timeout` milliseconds, and returns whether it finished. */
export function runWithTimeout(job, timeout) {
  globalThis[Symbol.for("timed job")] = job;
  try {
    jobScript.runInThisContext({ timeout });
    return true;
  } catch (error) {
    if (error.code !== "ERR_SCRIPT_EXECUTION_TIMEOUT") throw error;
    return false;
  }
}
