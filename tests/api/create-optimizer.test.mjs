import assert from "node:assert/strict";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { importInstalled } from "../support/installed.mjs";
import {
  assembleWat,
  createAnswerModule,
  encodeLeb,
  instantiateExports,
  readLargeModule,
} from "../support/modules.mjs";

const { createOptimizer, optimize, WhittleError } = await importInstalled("wasm-whittle");
const small = await createAnswerModule(42);

function createTestOptimizer(context, options) {
  const optimizer = createOptimizer(options);
  context.after(() => optimizer.dispose());
  return optimizer;
}

/** Creates a module whose only function has `count` nop instructions. */
function createNopModule(count) {
  const prefixWithSize = (bytes) => Buffer.concat([Buffer.from(encodeLeb(bytes.length)), bytes]);
  const body = prefixWithSize(Buffer.concat([Buffer.of(0), Buffer.alloc(count, 1), Buffer.of(0x0b)]));
  const start = Buffer.from("0061736d01000000" + "010401600000" + "03020100" + "0a", "hex");
  return Buffer.concat([start, prefixWithSize(Buffer.concat([Buffer.of(1), body]))]);
}

async function assertOptimizerWorks(optimizer) {
  assert.equal(instantiateExports((await optimizer.optimize(small)).bytes).answer(), 42);
}

test("returns the same result as optimize, from bytes or a file", async (context) => {
  const optimizer = createTestOptimizer(context);
  const expected = await optimize(small, { level: "Oz" });
  assert.deepEqual(await optimizer.optimize(small, { level: "Oz" }), expected);
  assert.deepEqual(await optimizer.optimize(new File([small], "a.wasm"), { level: "Oz" }), expected);
});

test("copies the input at the call, or transfers it on request", async (context) => {
  const optimizer = createTestOptimizer(context);
  const [copied, moved, part] = [Buffer.from(small), small.slice(), Uint8Array.from([...small, 0]).subarray(0, -1)];
  const jobs = [
    optimizer.optimize(copied),
    ...[moved, part].map((input) => optimizer.optimize(input, {}, { transfer: true })),
  ];
  assert.deepEqual([copied.length, moved.length, part.length], [small.length, 0, small.length]);
  copied.fill(0);
  for (const { bytes } of await Promise.all(jobs)) assert.equal(instantiateExports(bytes).answer(), 42);
  await assert.rejects(optimizer.optimize(moved), { code: "usage", message: /transferred/ });
});

test("never runs the module", async (context) => {
  const infiniteLoop = await assembleWat("(module (func $spin (loop (br 0))) (start $spin))");
  assert.ok(WebAssembly.validate((await createTestOptimizer(context).optimize(infiniteLoop)).bytes));
});

test("a rejection keeps all its fields, and the queued jobs continue", async (context) => {
  const optimizer = createTestOptimizer(context);
  const invalid = await assembleWat("(module (func (result i32)))");
  const [error] = await Promise.all([
    optimizer.optimize(invalid).catch((rejection) => rejection),
    assertOptimizerWorks(optimizer),
  ]);
  assert.ok(error instanceof WhittleError);
  assert.deepEqual(error, await optimize(invalid).catch((rejection) => rejection));
});

test("a running job can be cancelled", async (context) => {
  const optimizer = createTestOptimizer(context);
  const controller = new AbortController();
  const job = optimizer.optimize(
    readLargeModule(),
    {},
    { signal: controller.signal, onProgress: () => controller.abort("enough") },
  );
  await Promise.all([
    assert.rejects(job, { name: "WhittleError", code: "aborted", cause: "enough" }),
    assertOptimizerWorks(optimizer),
  ]);
});

test("a cancelled job stops by itself where terminating a worker does not interrupt it", async (context) => {
  const optimizer = createTestOptimizer(context);
  const controller = new AbortController();
  const { promise: lastReply, resolve } = Promise.withResolvers();
  const { postMessage } = Worker.prototype;
  context.mock.method(Worker.prototype, "terminate", Worker.prototype.unref);
  context.mock.method(Worker.prototype, "postMessage", function (...args) {
    controller.abort();
    postMessage.apply(this, args);
    this.on("message", ({ kind }) => kind !== "progress" && resolve([this, kind])).ref();
  });
  await assert.rejects(optimizer.optimize(small, {}, { signal: controller.signal }), { code: "aborted" });
  const [worker, kind] = await lastReply;
  context.mock.restoreAll();
  await worker.terminate();
  assert.equal(kind, "failure");
  await assertOptimizerWorks(optimizer);
});

test("an unreadable reply fails only its job", async (context) => {
  const optimizer = createTestOptimizer(context);
  context.mock.method(Worker.prototype, "postMessage").mock.mockImplementationOnce(function () {
    this.emit("messageerror", new Error("cannot deserialize"));
  });
  await assert.rejects(optimizer.optimize(small), { code: "engine", message: /reply could not be read/ });
  await assertOptimizerWorks(optimizer);
});

test("cancelling a queued job does not affect the running one", async (context) => {
  const optimizer = createTestOptimizer(context);
  const controller = new AbortController();
  const running = assertOptimizerWorks(optimizer);
  const waiting = optimizer.optimize(small, {}, { signal: controller.signal });
  controller.abort();
  await Promise.all([running, assert.rejects(waiting, { code: "aborted" })]);
  await assert.rejects(optimizer.optimize(small, {}, { signal: controller.signal }), { code: "aborted" });
});

test("exceeding the time limit fails only that job", async (context) => {
  const optimizer = createTestOptimizer(context);
  const timedOutJob = optimizer.optimize(readLargeModule(), {}, { timeLimit: 1 });
  await Promise.all([
    assert.rejects(timedOutJob, { code: "timeout", message: /1 ms/ }),
    assertOptimizerWorks(optimizer),
  ]);
});

test("exceeding the memory limit fails only that job", async (context) => {
  const optimizer = createTestOptimizer(context, { memoryLimit: 2 ** 24 });
  // The file fits in the memory limit, but its decoded form does not.
  const manyInstructions = createNopModule(2_000_000);
  const hugeFile = new Uint8Array(2 ** 25);
  for (const input of [manyInstructions, hugeFile]) {
    await assert.rejects(optimizer.optimize(input), { code: "out-of-memory", message: /16777216 bytes/ });
    await assertOptimizerWorks(optimizer);
  }
});

test("a second worker completes a job while the first worker is busy", async (context) => {
  const optimizer = createTestOptimizer(context, { workers: 2 });
  // The first request is withheld from its worker, so that its job stays running until the second job has completed.
  const { postMessage } = Worker.prototype;
  let sendFirstRequest;
  context.mock.method(Worker.prototype, "postMessage").mock.mockImplementationOnce(function (...args) {
    sendFirstRequest = () => postMessage.apply(this, args);
  });
  const firstJob = assertOptimizerWorks(optimizer);
  await assertOptimizerWorks(optimizer);
  sendFirstRequest();
  await firstJob;
});

test("dispose fails unfinished and later jobs", async () => {
  const optimizer = createOptimizer();
  const jobs = [optimizer.optimize(small), optimizer.optimize(small)];
  optimizer.dispose();
  await Promise.all([...jobs, optimizer.optimize(small)].map((job) => assert.rejects(job, { code: "disposed" })));
});

test("an invalid option is rejected", () => {
  assert.throws(() => createOptimizer({ timeout: 5 }), { code: "usage", message: /valid options are timeLimit/ });
  assert.throws(() => createOptimizer({ memoryLimit: 512 }), { code: "usage", message: /16777216 or more/ });
  assert.throws(() => createOptimizer({ timeLimit: Number.NaN }), { code: "usage" });
});
