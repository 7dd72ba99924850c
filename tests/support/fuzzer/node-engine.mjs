// Runs the fuzzer's host in Node's V8.
import { parse } from "@bytecodealliance/jco";
import { runWithTimeout } from "../timeout.mjs";
import { Host, SUBTYPED_EXPORTS_TEXT } from "./host.mjs";

export const subtypedExportsBytes = await parse(SUBTYPED_EXPORTS_TEXT);
const subtyped = new WebAssembly.Instance(new WebAssembly.Module(subtypedExportsBytes)).exports;

/**
 * Runs `module` with the objects that the input's `imports` describe. `seed` determines the calls. `hasTimedOut` is set
 * if the run exceeds `timeout` milliseconds or overflows the stack.
 */
export function observeRun(module, imports, { seed, closedWorld, timeout, extraImports, api = WebAssembly }) {
  const host = new Host(seed, closedWorld, api);
  const hasFinished = runWithTimeout(() => host.runModule(module, imports, { subtyped, ...extraImports }), timeout);
  return host.getObservation(hasFinished);
}

/** The default engine: returns the observation of one run of `bytes`. */
export const runInNode = (bytes, imports, options) => observeRun(new WebAssembly.Module(bytes), imports, options);
