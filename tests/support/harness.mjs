// Helpers for tests that assert a module's behaviour, for the input and for the output at every level.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parse, print } from "@bytecodealliance/jco";
import { optimize } from "../../npm/dist/index.js";
import { runWithTimeout } from "./timeout.mjs";

export const LEVELS = ["O0", "O1", "O2", "O3", "Os", "Oz"];

// With `size-guard` disabled, a level cannot fall back to the input, which would pass any test.
const POLICIES = [
  ...LEVELS.map((level) => ({ level })),
  { level: "Os", disable: ["size-guard"] },
  { level: "Oz", outline: "all", disable: ["size-guard"] },
];

export const assembleFields = (fields) => parse(`(module ${fields})`);

/** Instantiates `bytes` and returns the exports. `host` holds the imports from "host". */
export const instantiateWithHost = (bytes, host = {}) =>
  new WebAssembly.Instance(new WebAssembly.Module(bytes), { host }).exports;

/** Calls `check(bytes, report)` for `input`, and for its output under each policy. */
export async function forEachOutput(input, check, policyOverrides = {}) {
  const checkModule = async (description, bytes, report) => {
    try {
      await check(bytes, report);
    } catch (cause) {
      throw new Error(`${description}: ${cause.message}`, { cause });
    }
  };
  await checkModule("the input", input);
  for (const policy of POLICIES) {
    const { bytes, report } = await optimize(input, { ...policy, ...policyOverrides });
    await checkModule(JSON.stringify(policy), bytes, report);
  }
}

/**
 * `check` receives `start(host)`, which instantiates the module and returns its exports, and a `log` of the calls
 * to the import `host.log`.
 */
export function testSemanticsPreserved(name, fields, check, policy) {
  test(name, async () => {
    const runCheck = (bytes, report) => {
      const module = new WebAssembly.Module(bytes);
      const log = [];
      const start = (host) =>
        new WebAssembly.Instance(module, { host: { log: (value) => void log.push(value), ...host } }).exports;
      return check({ start, log, module, bytes, report });
    };
    await forEachOutput(await assembleFields(fields), runCheck, policy);
  });
}

export const LOG = '(import "host" "log" (func $log (param i32)))';
export const MEMORY = '(memory (export "memory") 1)';

/** Joins the results of `formatLine(index)` for `count` indices with newlines. */
export const generateLines = (count, formatLine) =>
  Array.from({ length: count }, (_, index) => formatLine(index)).join("\n");
/** Counts the matches of `pattern` in the WAT of `bytes`. */
export const countMatches = async (bytes, pattern) => (await print(bytes)).match(new RegExp(pattern, "g"))?.length ?? 0;

export const assertEqual = assert.deepStrictEqual;
export const assertTraps = (action) => assert.throws(action, WebAssembly.RuntimeError);
export const readWords = (memory, count) => [...new Int32Array(memory.buffer, 0, count)];

export const assertTimesOut = (action) =>
  assert.ok(!runWithTimeout(action, 30), "expected a timeout after 30 ms, but the call returned");

export function throwHostError() {
  throw new Error("from the host");
}
