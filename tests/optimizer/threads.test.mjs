import assert from "node:assert/strict";
import { once } from "node:events";
import { test } from "node:test";
import { Worker } from "node:worker_threads";
import { print } from "@bytecodealliance/jco";
import { assembleFields, assertEqual, forEachOutput, testSemanticsPreserved } from "../support/harness.mjs";

const SHARED = '(import "host" "memory" (memory 1 1 shared))';
const ITERATION_COUNT = 20_000;

const PROGRAM = `${SHARED}
  (global $lock i32 (i32.const 0)) (global $plain i32 (i32.const 4)) (global $atomic i32 (i32.const 8))
  (global $ready i32 (i32.const 12)) (global $message i32 (i32.const 16)) (global $seen i32 (i32.const 20))
  (global $answered i32 (i32.const 24))
  (func $acquire
    (loop $again
      (if (i32.atomic.rmw.cmpxchg (global.get $lock) (i32.const 0) (i32.const 1))
        (then (drop (memory.atomic.wait32 (global.get $lock) (i32.const 1) (i64.const -1))) (br $again)))))
  (func $release
    (i32.atomic.store (global.get $lock) (i32.const 0))
    (drop (memory.atomic.notify (global.get $lock) (i32.const 1))))
  (func $count (local $round i32)
    (loop $again
      (call $acquire)
      (i32.store (global.get $plain) (i32.add (i32.load (global.get $plain)) (i32.const 1)))
      (call $release)
      (drop (i32.atomic.rmw.add (global.get $atomic) (i32.const 1)))
      (br_if $again (i32.lt_u (local.tee $round (i32.add (local.get $round) (i32.const 1))) (i32.const ${ITERATION_COUNT})))))
  (func (export "sender") (result i32)
    (loop $spin (br_if $spin (i32.eqz (i32.atomic.load (global.get $seen)))))
    (i32.store (global.get $message) (i32.const 42))
    (i32.atomic.store (global.get $ready) (i32.const 1))
    (loop $spin (br_if $spin (i32.eqz (i32.load (global.get $answered)))))
    (i32.store (global.get $message) (i32.const 0))
    (call $count)
    (i32.const 0))
  (func (export "receiver") (result i32)
    (i32.store (global.get $message) (i32.const 1))
    (i32.atomic.store (global.get $seen) (i32.const 1))
    (loop $spin (br_if $spin (i32.eqz (i32.atomic.load (global.get $ready)))))
    (i32.load (global.get $message))
    (i32.atomic.store (global.get $answered) (i32.const 1))
    (call $count))`;

const WORKER = `
  const { parentPort } = require("node:worker_threads");
  parentPort.on("message", ({ module, memory, entry }) =>
    parentPort.postMessage(new WebAssembly.Instance(module, { host: { memory } }).exports[entry]()));`;

test("two workers spin, pass a message and share a lock", { timeout: 120_000 }, async (context) => {
  const workers = ["sender", "receiver"].map((entry) => ({ entry, worker: new Worker(WORKER, { eval: true }) }));
  context.after(() => Promise.all(workers.map(({ worker }) => worker.terminate())));
  await forEachOutput(await assembleFields(PROGRAM), async (bytes) => {
    const module = new WebAssembly.Module(bytes);
    const memory = new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true });
    for (const { worker, entry } of workers) worker.postMessage({ module, memory, entry });
    assertEqual(await Promise.all(workers.map(({ worker }) => once(worker, "message"))), [[0], [42]]);
    assertEqual([...new Int32Array(memory.buffer, 4, 2)], [2 * ITERATION_COUNT, 2 * ITERATION_COUNT]);
  });
});

// Lists the mnemonics of the atomic instructions, loads and stores in `bytes`. Data races do not reproduce
// deterministically, so the tests compare this list to detect removed or reordered accesses.
const listAccesses = async (bytes) => (await print(bytes)).match(/[\w.]*(atomic|\.load|\.store)[\w.]*/g);

testSemanticsPreserved(
  "atomics are not removed, merged or reordered with other accesses",
  `${SHARED}
  (func (export "f") (param $at i32) (result i32)
    (i32.store (local.get $at) (i32.const 1))
    (atomic.fence) (atomic.fence)
    (i32.load (local.get $at))
    (drop (i32.atomic.load (i32.const 0))) (drop (i32.atomic.load (i32.const 0)))
    (drop (i32.atomic.rmw.or (i32.const 0) (i32.const 0)))
    (i32.atomic.store (i32.const 0) (i32.const 1)) (i32.atomic.store (i32.const 0) (i32.const 1))
    (drop (memory.atomic.notify (i32.const 0) (i32.const 0)))
    (i32.store (local.get $at) (i32.const 2)))`,
  async ({ bytes }) =>
    assertEqual(
      (await listAccesses(bytes)).join(" "),
      "i32.store atomic.fence atomic.fence i32.load i32.atomic.load i32.atomic.load i32.atomic.rmw.or " +
        "i32.atomic.store i32.atomic.store memory.atomic.notify i32.store",
    ),
);

testSemanticsPreserved(
  "a shared load is not duplicated",
  `${SHARED}
  (func (export "f") (result i32) (local $once i32)
    (local.set $once (i32.load (i32.const 0)))
    (if (result i32) (i32.lt_u (local.get $once) (i32.const 9)) (then (local.get $once)) (else (i32.const 0))))`,
  async ({ bytes }) => assert.equal((await listAccesses(bytes)).length, 1),
);

testSemanticsPreserved(
  "a spin loop reads a shared memory again, whatever was read or written before it",
  `${SHARED}
  (func (export "afterRead") (param $at i32)
    (if (i32.load (local.get $at)) (then (loop $spin (br_if $spin (i32.load (local.get $at)))))))
  (func (export "afterWrite") (param $at i32)
    (i32.store (local.get $at) (i32.const 1))
    (loop $spin (br_if $spin (i32.load (local.get $at)))))`,
  async ({ bytes }) => assert.equal((await print(bytes)).match(/loop.*\s+local\.get.*\s+i32\.load/g)?.length, 2),
);
