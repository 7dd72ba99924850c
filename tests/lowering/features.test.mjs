// Tests the lowering of whole features, except SIMD (simd.test.mjs).
import assert from "node:assert/strict";
import { assertEqual, assertTraps, MEMORY } from "../support/harness.mjs";
import { Random } from "../support/random.mjs";
import { testLowering } from "./support.mjs";

const formatWideFunction = (name, count) => `(func (export "${name}") (param ${"i64 ".repeat(count)}) (result i64 i64)
  ${Array.from({ length: count }, (_, index) => `(local.get ${index})`).join("")} (i64.${name}))`;

testLowering(
  "wide arithmetic agrees with BigInt",
  ["wide-arithmetic"],
  formatWideFunction("add128", 4) +
    formatWideFunction("sub128", 4) +
    formatWideFunction("mul_wide_s", 2) +
    formatWideFunction("mul_wide_u", 2),
  ({ start }) => {
    const { add128, sub128, mul_wide_s, mul_wide_u } = start();
    const random = new Random(128);
    const edges = [0n, 1n, -1n, 2n ** 31n, 2n ** 32n - 1n, 2n ** 32n, -(2n ** 32n), 2n ** 63n - 1n, -(2n ** 63n)];
    const pickOperand = () =>
      edges[random.nextIntegerBelow(2 * edges.length)] ??
      BigInt.asIntN(64, (BigInt(random.nextU32()) << 32n) + BigInt(random.nextU32()));
    const toUnsigned = (value) => BigInt.asUintN(64, value);
    const joinHalves = (low, high) => toUnsigned(low) + (high << 64n);
    const splitHalves = (value) => [BigInt.asIntN(64, value), BigInt.asIntN(64, value >> 64n)];
    for (let round = 0; round < 5000; round++) {
      const [a, b, c, d] = Array.from({ length: 4 }, pickOperand);
      assertEqual(add128(a, b, c, d), splitHalves(joinHalves(a, b) + joinHalves(c, d)));
      assertEqual(sub128(a, b, c, d), splitHalves(joinHalves(a, b) - joinHalves(c, d)));
      assertEqual(mul_wide_s(a, b), splitHalves(a * b));
      assertEqual(mul_wide_u(a, b), splitHalves(toUnsigned(a) * toUnsigned(b)));
    }
  },
);

testLowering(
  "multiple values pass through blocks, loops and recursion",
  ["multi-value"],
  `(func $fibonacci (param i32) (result i32 i32) (local $b i32)
    (if (i32.eqz (local.get 0)) (then (return (i32.const 0) (i32.const 1))))
    (call $fibonacci (i32.sub (local.get 0) (i32.const 1)))
    (local.tee $b) (i32.add) (local.set 0) (local.get $b) (local.get 0))
  (func $ordered (param i32 i32) (result i32 i32)
    (br_if 0 (local.get 0) (local.get 1) (i32.lt_s (local.get 0) (local.get 1))) (drop) (drop) (local.get 1) (local.get 0))
  (func (export "fibonacci") (param i32) (result i32) (call $fibonacci (local.get 0)) (drop))
  (func (export "gap") (param i32 i32) (result i32) (call $ordered (local.get 0) (local.get 1)) (i32.sub))
  (func (export "sum") (param $n i32) (result i32)
    (i32.const 0) (local.get $n)
    (loop $again (param i32 i32) (result i32 i32)
      (local.tee $n) (i32.add) (local.tee $n (i32.sub (local.get $n) (i32.const 1))) (br_if $again (local.get $n)))
    (block (param i32 i32) (result i32) (i32.sub)))`,
  ({ start }) => {
    const { fibonacci, gap, sum } = start();
    assertEqual([fibonacci(20), gap(3, 10), gap(10, 3), sum(100)], [6765, -7, -7, 5050]);
  },
);

testLowering(
  "an import and an export keep their multiple results",
  ["multi-value"],
  `(import "host" "getPair" (func $getPair (result i32 f64)))
  (func (export "f") (result i64 i32 f64) (i64.const 1) (call $getPair))`,
  ({ start }) => assertEqual(start({ getPair: () => [2, 3.5] }).f(), [1n, 2, 3.5]),
  { remains: true },
);

testLowering(
  "an indirect call still distinguishes one result from two",
  ["multi-value"],
  `(table funcref (elem $one $two))
  (func $one (result i32) (i32.const 1)) (func $two (result i32 i32) (i32.const 2) (i32.const 3))
  (func (export "one") (param i32) (result i32) (call_indirect (result i32) (local.get 0)))
  (func (export "two") (param i32) (result i32) (i32.add (call_indirect (result i32 i32) (local.get 0))))`,
  ({ start }) => {
    const { one, two } = start();
    assertEqual([one(0), two(1)], [1, 5]);
    assertTraps(() => one(1));
    assertTraps(() => two(0));
  },
);

const CALL_COUNT = 10_000_000;
const NEXT = "(i32.sub (local.get $n) (i32.const 1)) (i32.add (local.get $sum) (i32.const 2))";
/** Formats a function that decrements `$n` and adds 2 to `$sum`. */
const formatCounter = (
  name,
  code,
) => `(func $${name} (export "${name}") (type $step) (param $n i32) (param $sum i32) (result i32)
  (if (i32.eqz (local.get $n)) (then (return (local.get $sum)))) ${code})`;
const STEP = "(type $step (func (param i32 i32) (result i32)))";

testLowering(
  "ten million tail calls use constant stack space",
  ["tail-call"],
  `${STEP} (table funcref (elem $indirect $back))
  ${formatCounter("direct", `(return_call $direct ${NEXT})`)}
  ${formatCounter("ping", `(return_call $pong ${NEXT})`)} ${formatCounter("pong", `(return_call $ping ${NEXT})`)}
  ${formatCounter("indirect", `(return_call_indirect (type $step) ${NEXT} (i32.and (local.get $n) (i32.const 1)))`)}
  ${formatCounter("back", `(return_call $indirect ${NEXT})`)}
  ${formatCounter("guarded", `try (return_call $guarded ${NEXT}) catch_all end (i32.const -1)`)}`,
  ({ start }) => {
    const exports = start();
    for (const name of ["direct", "ping", "indirect", "guarded"])
      assertEqual(exports[name](CALL_COUNT, 1), 2 * CALL_COUNT + 1, name);
  },
);

testLowering(
  "a tail call leaves its handlers, and a loop zeroes the locals again",
  ["tail-call"],
  `(tag $thrown) (func $throw (result i32) (throw $thrown))
  (func (export "leave") (result i32) try (return_call $throw) catch_all end (i32.const -1))
  (func $fresh (export "fresh") (param i32) (result i32) (local $seen i32)
    (if (i32.eqz (local.get 0)) (then (return (local.get $seen))))
    (local.set $seen (i32.const 1)) (return_call $fresh (i32.sub (local.get 0) (i32.const 1))))`,
  ({ start }) => {
    const { leave, fresh } = start();
    assert.throws(leave, WebAssembly.Exception);
    assertEqual(fresh(3), 0);
  },
);

testLowering(
  "a trap in a chain of tail calls leaves no call pending",
  ["tail-call"],
  `${STEP} (table funcref (elem $ping $other)) (func $other)
  ${formatCounter("ping", `(drop (i32.div_u (i32.const 1) (local.get $sum))) (return_call $pong ${NEXT})`)}
  ${formatCounter("pong", `(return_call_indirect (type $step) ${NEXT} (i32.shr_u (local.get $sum) (i32.const 30)))`)}`,
  ({ start }) => {
    const { ping, pong } = start();
    // The traps are a division by zero, a signature mismatch, and an out-of-bounds table index.
    for (const [count, sum] of [
      [9, 0],
      [9, 2 ** 30 - 4],
      [9, -100],
    ]) {
      assertTraps(() => ping(count, sum));
      assertEqual([pong(0, 7), ping(CALL_COUNT, 1)], [7, 2 * CALL_COUNT + 1]);
    }
  },
);

testLowering(
  "tail calls through an exported table are not lowered",
  ["tail-call"],
  `${STEP} (table (export "table") funcref (elem $f))
  ${formatCounter("f", `(return_call_indirect (type $step) ${NEXT} (i32.const 0))`)}`,
  ({ start }) => assertEqual(start().f(CALL_COUNT, 0), 2 * CALL_COUNT),
  { remains: true },
);

testLowering(
  "delegate skips the intermediate handlers, and rethrow throws the exception that it names",
  ["legacy-exceptions"],
  `(import "host" "callHost" (func $callHost)) (tag $number (param i32))
  (func (export "delegate") (param i32) (result i32)
    try $outer (result i32)
      try (result i32)
        try (result i32) (throw $number (local.get 0)) delegate $outer
      catch_all (i32.const -1) end
    catch $number (i32.add (i32.const 1)) end)
  (func (export "leave") try try (call $callHost) delegate 1 catch_all end)
  (func (export "rethrow") (param i32) (result i32)
    try (result i32)
      try $first (throw $number (i32.const 1))
      catch_all
        try $second (throw $number (i32.const 2))
        catch $number (drop) (if (local.get 0) (then (rethrow $first))) (rethrow $second) end
      end
      (i32.const -1)
    catch $number end)
  (func (export "again") try (call $callHost) catch $number (drop) catch_all (rethrow 0) end)`,
  ({ start }) => {
    const error = new Error("from the host");
    const { delegate, leave, rethrow, again } = start({
      callHost() {
        throw error;
      },
    });
    assertEqual([delegate(4), rethrow(1), rethrow(0)], [5, 1, 2]);
    for (const action of [leave, again]) assert.throws(action, (thrown) => thrown === error);
  },
);

const formatBaseOffset = (bytes) => `(i32.add (global.get $base) (i32.const ${bytes}))`;

testLowering(
  "constants that depend on an imported global are initialized in order, before the start function",
  ["extended-const"],
  `(import "host" "base" (global $base i32)) ${MEMORY} (table 16 funcref)
  (global $end i32 ${formatBaseOffset(4)}) (global $seen (mut i32) (i32.const 0))
  (global (export "known") i64 (i64.mul (i64.const 6) (i64.sub (i64.const 9) (i64.const 2))))
  (data (offset ${formatBaseOffset(1)}) "abc") (data (i32.const 10) "X") (elem (offset ${formatBaseOffset(2)}) $seen)
  (func $start (global.set $seen (i32.add (global.get $end) (i32.load8_u (i32.const 9))))) (start $start)
  (func $seen (result i32) (global.get $seen))
  (func (export "call") (param i32) (result i32) (call_indirect (result i32) (local.get 0)))`,
  ({ start }) => {
    const { memory, known, call } = start({ base: 8 });
    assertEqual([Buffer.from(memory.buffer, 9, 3).toString(), known.value, call(10)], ["aXc", 42n, 12 + 97]);
    assertTraps(() => start({ base: 65535 }));
  },
);
