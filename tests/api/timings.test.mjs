import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { command, createDirectory, importInstalled } from "../support/installed.mjs";
import { readLargeModule } from "../support/modules.mjs";

const { optimize } = await importInstalled("wasm-whittle");
const input = readLargeModule();

test("timePasses lists the passes that ran, and changes nothing else", async () => {
  const policy = { level: "Oz", disable: ["outline"] };
  const { bytes, report } = await optimize(input, { ...policy, timePasses: true });
  const { timings, ...otherFields } = report;
  assert.deepEqual({ bytes, report: otherFields }, await optimize(input, policy));
  const runCounts = new Map(timings.map(({ pass, runCount }) => [pass, runCount]));
  assert.equal(runCounts.size, timings.length);
  assert.deepEqual(
    ["read", "order-indices", "write", "outline", "match-locals"].map((pass) => runCounts.get(pass)),
    [1, 1, 1, undefined, undefined],
  );
  assert.ok(runCounts.get("simplify") >= runCounts.get("lift") && runCounts.get("lift") > 1);
  assert.ok(timings.every(({ microseconds }) => microseconds >= 0));
});

test("--time-passes counts the same runs on any number of threads", () => {
  const cwd = createDirectory({ "in.wasm": input });
  const [serial, parallel] = [1, 2].map((threadCount) => {
    const args = `in.wasm -o out.wasm -q --time-passes --threads ${threadCount}`.split(" ");
    const { status, stderr } = spawnSync(command, args, { cwd, encoding: "utf8" });
    assert.equal(status, 0, stderr);
    return stderr.match(/(?<=\d\.\d ms +)\d+× +\S+/g).sort();
  });
  assert.ok(serial.includes("1×  read"), serial.join());
  assert.deepEqual(parallel, serial);
});
