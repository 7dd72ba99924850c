// Adapters for the optimizers under test. Each adapter is `async (bytes, policy) => bytes`, and throws if it rejects
// the input. The returned array has the report's `warnings` as a property.
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export async function loadPackageOptimizer() {
  const { optimize } = await import("../../../npm/dist/index.js");
  return async (input, policy) => {
    const { bytes, report } = await optimize(input, policy);
    return Object.assign(bytes, { warnings: report.warnings });
  };
}

export function createNativeOptimizer(command) {
  const directory = mkdtempSync(join(tmpdir(), "whittle-fuzz-"));
  process.on("exit", () => rmSync(directory, { recursive: true }));
  const [input, output, report] = ["input.wasm", "output.wasm", "report.json"].map((name) => join(directory, name));
  return async (bytes, policy) => {
    writeFileSync(input, bytes);
    const args = [`-${policy.level}`, "--policy", JSON.stringify(policy), input, "-o", output, "--report", report];
    const { error, status, signal, stderr } = spawnSync(command, args, { encoding: "utf8", timeout: 20_000 });
    if (error) throw error;
    if (status !== 0) throw new Error(stderr.trim() || `terminated by ${signal ?? status}`);
    return Object.assign(readFileSync(output), { warnings: JSON.parse(readFileSync(report)).warnings });
  };
}

/** Returns the ids of all passes and rules, parsed from the error for a misspelled id. */
export async function listPassIds(optimizer) {
  const empty = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);
  const message = await optimizer(empty, { level: "O0", disable: ["simplyfy"] }).then(
    () => "a misspelled id was accepted",
    (error) => error.message,
  );
  const list = /the valid ids are(.*)/.exec(message)?.[1];
  if (list === undefined) throw new Error(`The optimizer does not list its passes: ${message}`);
  return list.match(/[^\s,]+/g) ?? [];
}
