// With JavaScript Promise Integration, a call to an import may suspend its whole stack while other calls run.
import assert from "node:assert/strict";
import { assertEqual, testSemanticsPreserved } from "../support/harness.mjs";

const { Suspending, promising } = WebAssembly;

const PAUSE = '(import "host" "suspendCall" (func $suspendCall (param i32) (result i32)))';

/** Creates a host whose `suspendCall(key)` suspends until the test settles `paused[key]`. */
function createPausingHost() {
  const paused = {};
  const suspendCall = new Suspending((key) => {
    paused[key] = Promise.withResolvers();
    return paused[key].promise;
  });
  return { paused, host: { suspendCall } };
}

for (const [route, call] of Object.entries({
  "a helper": "(call $helper (local.get $key))",
  "a tail call": "(call $tail (local.get $key))",
  "a table": "(call_indirect (param i32) (result i32) (local.get $key) (i32.const 0))",
}))
  testSemanticsPreserved(
    `calls that are suspended through ${route} keep their locals, and see each other's private writes`,
    `${PAUSE} (table funcref (elem $suspendCall)) (memory 1) (global $last (mut i32) (i32.const 0))
    (func $helper (param i32) (result i32) (call $suspendCall (local.get 0)))
    (func $tail (param i32) (result i32) (return_call $suspendCall (local.get 0)))
    (func (export "f") (param $key i32) (result i32 i32 i32 i32) (local $before i32)
      (local.set $before (global.get $last))
      (global.set $last (local.get $key)) (i32.store (i32.const 0) (local.get $key))
      ${call}
      (local.get $before) (global.get $last) (i32.load (i32.const 0))
      (global.set $last (i32.const -1)) (i32.store (i32.const 0) (i32.const -2)))`,
    async ({ start }) => {
      const { paused, host } = createPausingHost();
      const f = promising(start(host).f);
      const [first, second] = [f(1), f(2)];
      paused[1].resolve(10);
      assertEqual([...(await first)], [10, 0, 2, 2]);
      paused[2].resolve(20);
      assertEqual([...(await second)], [20, 1, -1, -2]);
    },
  );

testSemanticsPreserved(
  "a rejection is thrown where the call was suspended, and a later trap rejects the promise",
  `${PAUSE}
  (func (export "f") (param $key i32) (result i32) (local $step i32)
    (block $failed
      (try_table (catch_all $failed)
        (local.set $step (i32.const 1))
        (drop (i32.div_u (i32.const 1) (call $suspendCall (local.get $key))))
        (local.set $step (i32.const 2))))
    (local.get $step))`,
  async ({ start }) => {
    const { paused, host } = createPausingHost();
    const [resolved, rejected, trapped] = [0, 1, 2].map((key) => promising(start(host).f)(key));
    paused[0].resolve(1);
    paused[1].reject(new Error("from the host"));
    paused[2].resolve(0);
    await assert.rejects(trapped, { name: "RuntimeError" });
    assertEqual([await resolved, await rejected], [2, 1]);
  },
);

// At Oz, repeated instruction sequences are outlined, and an outlined function may pass values through globals.
const STEPS = Array.from(
  { length: 12 },
  (_, step) => `
    (local.set $a (i32.add (i32.mul (local.get $a) (i32.const 1000003)) (local.get $b)))
    (local.set $b (i32.xor (i32.rotl (local.get $b) (i32.const 13)) (local.get $a)))
    (local.set $a (i32.sub (local.get $a) (call $suspendCall (local.get $key))))
    (local.set $b (i32.add (i32.mul (local.get $b) (i32.const 77777)) (local.get $a)))
    (if (i32.eq (local.get $a) (i32.const ${step})) (then (return (local.get $b))))`,
);

testSemanticsPreserved(
  "interleaved calls in outlined code return the same results as sequential calls",
  `${PAUSE}
  (func (export "f") (param $key i32) (result i32) (local $a i32) (local $b i32)
    (local.set $b (local.get $key)) ${STEPS.join("")} (i32.xor (local.get $a) (local.get $b)))`,
  async ({ start }) => {
    const keys = [101, 202, 303];
    const runSequentially = start({ suspendCall: (key) => key }).f;
    const runInterleaved = promising(start({ suspendCall: new Suspending(async (key) => key) }).f);
    assertEqual(
      await Promise.all(keys.map((key) => runInterleaved(key))),
      keys.map((key) => runSequentially(key)),
    );
  },
);
