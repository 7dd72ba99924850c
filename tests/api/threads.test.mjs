// Tests Whittle's worker threads, and the engine's memory usage over many jobs.
import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate } from "node:timers/promises";
import { command, createDirectory, importInstalled, root } from "../support/installed.mjs";
import { assembleWat, createAnswerModule, readLargeModule } from "../support/modules.mjs";

const { createOptimizer, initialize, inspect, optimize } = await importInstalled("wasm-whittle");
const large = readLargeModule();
const small = await createAnswerModule(1);

/** Every memory that an engine on this thread has created, and every worker that this thread has started. */
const memories = [];
const workers = [];
WebAssembly.Memory = new Proxy(WebAssembly.Memory, {
  construct: (Memory, args) => memories[memories.push(new Memory(...args)) - 1],
});
process.on("worker", (worker) => workers.push(worker));

async function useThreads(threads) {
  await initialize({ threads });
  await optimize(large, { level: "O0" });
  // Node emits the "worker" event on the next tick.
  await setImmediate();
}

test("the bytes and the report are the same on any number of threads", async () => {
  const policies = [
    { level: "Oz" },
    { level: "Os" },
    { level: "O3", trapsNeverHappen: true },
    { level: "Oz", outline: "all", report: "full", trace: (await inspect(large)).functions[0].index },
  ];
  const results = new Map();
  for (const threads of [1, 2, 4]) {
    const before = workers.length;
    await useThreads(threads);
    results.set(threads, await Promise.all(policies.map((policy) => optimize(large, policy))));
    assert.equal(memories.at(-1).buffer instanceof SharedArrayBuffer, threads > 1);
    assert.equal(workers.length - before, threads - 1);
  }
  assert.deepEqual(results.get(2), results.get(1));
  assert.deepEqual(results.get(4), results.get(1));
  assert.deepEqual((await optimize(large, { level: "Oz", report: "full" })).bytes, results.get(1)[0].bytes);
});

test("a module with only data starts no worker thread", async () => {
  await initialize({ threads: 5 });
  const before = workers.length;
  await optimize(
    await assembleWat(`(module (memory (export "m") 16) (data (i32.const 0) "${"x".repeat(1e6)}") (func))`),
  );
  await setImmediate();
  assert.equal(workers.length, before);
});

test("both commands produce the same bytes as the API, and exit by themselves", async () => {
  const cwd = createDirectory({ "in.wasm": large });
  const { bytes } = await optimize(large, { level: "Oz" });
  for (const program of [command, join(root, "build/native/whittle")]) {
    for (const threads of ["1", "3"]) {
      execFileSync(program, ["in.wasm", "-Oz", "--threads", threads, "-o", "out.wasm"], { cwd, stdio: "pipe" });
      assert.ok(readFileSync(join(cwd, "out.wasm")).equals(bytes), `${program} on ${threads}`);
    }
    assert.equal(spawnSync(program, ["in.wasm", "--threads", "none", "-o", "out.wasm"], { cwd }).status, 2);
  }
});

test("a process that may not start workers runs on one thread", async () => {
  const cwd = createDirectory({ "in.wasm": large });
  const permissions = ["--permission", "--allow-fs-read=*", "--allow-fs-write=*"];
  execFileSync(process.execPath, [...permissions, command, "in.wasm", "--threads", "2", "-q", "-o", "out.wasm"], {
    cwd,
  });
  assert.ok(readFileSync(join(cwd, "out.wasm")).equals((await optimize(large)).bytes));
});

test("the first of many invalid functions is reported", async () => {
  await useThreads(4);
  const valid = `(func (result i32) (i32.const 1) ${"(i32.add (i32.const 1))".repeat(20)})`;
  const input = await assembleWat(`(module ${valid.repeat(3000)} ${"(func (result i32) (f32.const 0))".repeat(3000)})`);
  for (let round = 0; round < 10; round++) await assert.rejects(optimize(input), { code: "invalid", function: 3000 });
});

test("a listener that throws while worker threads run fails only its call", async () => {
  await useThreads(3);
  const expected = await optimize(large);
  const onProgress = (done) => assert.ok(done < 0.3, "stopped");
  await assert.rejects(optimize(large, {}, { onProgress }), /stopped/);
  assert.deepEqual(await optimize(large), expected);
});

test("running out of memory on any thread fails only that job", async (context) => {
  await initialize({ threads: 4 });
  for (const megabytes of [16, 18, 20]) {
    const optimizer = createOptimizer({ memoryLimit: megabytes * 2 ** 20 });
    context.after(() => optimizer.dispose());
    await assert.rejects(optimizer.optimize(large, { level: "Oz" }), { code: "out-of-memory" });
    assert.ok((await optimizer.optimize(small)).bytes.length < small.length);
  }
});

test("500 consecutive jobs do not grow the engine's memory", async () => {
  const formatFunction = (index) => `(func (export "f${index}") (param i32) (result i32)
    (loop (br_if 0 (i32.load offset=${index} (local.tee 0 (i32.add (local.get 0) (i32.const ${index})))))) (local.get 0))`;
  const input = await assembleWat(
    `(module (memory 1) ${Array.from({ length: 300 }, (_, index) => formatFunction(index)).join("")})`,
  );
  const policies = [{ level: "Oz" }, { level: "Os", report: "full" }, { level: "O3", lower: ["js"] }, { level: "Os" }];
  for (const threads of [1, 3]) {
    await useThreads(threads);
    const [memory, instances] = [memories.at(-1), memories.length];
    const before = memory.buffer.byteLength;
    for (let job = 0; job < 500; job++) {
      if (job % 5 === 4) await assert.rejects(optimize(input.subarray(0, -9)), { code: "malformed" });
      else await optimize(input, policies[job % 5]);
    }
    assert.deepEqual([memories.length, memory.buffer.byteLength], [instances, before]);
  }
});

test("initialize rejects an invalid thread count", async () => {
  const wasmModule = new WebAssembly.Module(small);
  for (const options of [{ threads: 0 }, { threads: 1.5 }, { threads: "2" }, { threads: 2, wasmModule }])
    await assert.rejects(initialize(options), { code: "usage" });
});
