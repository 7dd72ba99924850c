import assert from "node:assert/strict";
import {
  assertEqual,
  assertTimesOut,
  assertTraps,
  LOG,
  MEMORY,
  readWords,
  testSemanticsPreserved,
} from "../support/harness.mjs";

testSemanticsPreserved(
  "a division is not sunk below a store",
  `${MEMORY}
  (func (export "f") (param $divisor i32) (result i32) (local $quotient i32)
    (local.set $quotient (i32.div_u (i32.const 10) (local.get $divisor)))
    (i32.store (i32.const 0) (i32.const 1))
    (local.get $quotient))`,
  ({ start }) => {
    const { f, memory } = start();
    assertTraps(() => f(0));
    assertEqual(readWords(memory, 1), [0]);
  },
);

testSemanticsPreserved(
  "a division is not hoisted above a call, or out of its condition or loop",
  `${LOG}
  (func (export "after") (param $divisor i32) (result i32)
    (call $log (i32.const 1))
    (i32.div_u (i32.const 10) (local.get $divisor)))
  (func (export "guarded") (param $divisor i32) (result i32)
    (if (result i32) (local.get $divisor) (then (i32.div_u (i32.const 10) (local.get $divisor))) (else (i32.const 7))))
  (func (export "looped") (param $rounds i32) (param $divisor i32) (result i32) (local $sum i32)
    (block $done (loop $again
      (br_if $done (i32.eqz (local.get $rounds)))
      (local.set $sum (i32.add (local.get $sum) (i32.div_u (i32.const 10) (local.get $divisor))))
      (local.set $rounds (i32.sub (local.get $rounds) (i32.const 1)))
      (br $again)))
    (local.get $sum))`,
  ({ start, log }) => {
    const { after, guarded, looped } = start();
    assertTraps(() => after(0));
    assertEqual([log, guarded(0), looped(0, 0), looped(3, 5)], [[1], 7, 0, 6]);
  },
);

testSemanticsPreserved(
  "an operand traps although its value is not needed",
  `(memory 1)
  (func (export "times") (param i32) (result i32) (i32.mul (i32.load (local.get 0)) (i32.const 0)))
  (func (export "select") (param i32) (result i32) (select (i32.const 0) (i32.load (local.get 0)) (i32.const 1)))
  (func (export "minus") (param i32) (result i32) (i32.sub (i32.load (local.get 0)) (i32.load (local.get 0))))
  (func (export "dropped") (param i32) (result i32) (drop (i32.trunc_f32_u (f32.convert_i32_s (local.get 0)))) (i32.const 0))
  (func $ignore (param i32) (result i32) (i32.const 0))
  (func (export "passed") (param i32) (result i32) (call $ignore (i32.load (local.get 0))))`,
  ({ start }) => {
    for (const f of Object.values(start())) {
      assertEqual(f(0), 0);
      assertTraps(() => f(-1));
    }
  },
);

testSemanticsPreserved(
  "the minimum integer divided by -1 traps, and its remainder is 0",
  `(func (export "constant") (result i32) (i32.div_s (i32.const 0x80000000) (i32.const -1)))
  (func (export "wide") (result i64) (i64.div_s (i64.const 0x8000000000000000) (i64.const -1)))
  (func (export "variable") (param i32) (result i32) (i32.div_s (local.get 0) (i32.const -1)))
  (func (export "remainder") (result i64) (i64.rem_s (i64.const 0x8000000000000000) (i64.const -1)))`,
  ({ start }) => {
    const { constant, wide, variable, remainder } = start();
    for (const f of [constant, wide, () => variable(-(2 ** 31))]) assertTraps(f);
    assertEqual([variable(5), remainder()], [-5, 0n]);
  },
);

for (const [name, fields] of Object.entries({
  "an empty data segment": '(memory 1) (data (i32.const 65537) "")',
  "a segment of zeros": String.raw`(memory 1) (data (i32.const 65535) "\00\00")`,
  "an empty element segment": "(table 1 funcref) (elem (i32.const 2) func)",
}))
  testSemanticsPreserved(`${name} out of range fails instantiation`, fields, ({ start }) => assertTraps(start));

testSemanticsPreserved(
  "an empty copy or fill out of range traps",
  `(memory 1)
  (func (export "copy") (param i32) (memory.copy (local.get 0) (local.get 0) (i32.const 0)))
  (func (export "fill") (param i32) (memory.fill (local.get 0) (i32.const 0) (i32.const 0)))`,
  ({ start }) => {
    for (const f of Object.values(start())) {
      f(65536);
      assertTraps(() => f(65537));
    }
  },
);

testSemanticsPreserved(
  "a write is not dead if a trap lies between it and the next",
  `${MEMORY}
  (global $private (mut i32) (i32.const 0))
  (func (export "read") (result i32) (global.get $private))
  (func (export "f") (param $divisor i32)
    (i32.store (i32.const 0) (i32.const 1))
    (global.set $private (i32.const 1))
    (i32.store (i32.const 0) (i32.div_u (i32.const 10) (local.get $divisor)))
    (global.set $private (i32.const 2)))`,
  ({ start }) => {
    const { f, read, memory } = start();
    assertTraps(() => f(0));
    assertEqual([readWords(memory, 1), read()], [[1], 1]);
  },
);

testSemanticsPreserved(
  "the first of two adjacent stores executes even if the second traps",
  `${MEMORY}
  (func (export "f") (param i32)
    (i32.store (local.get 0) (i32.const 1))
    (i32.store offset=4 (local.get 0) (i32.const 2)))`,
  ({ start }) => {
    const { f, memory } = start();
    assertTraps(() => f(65532));
    assertEqual(new Int32Array(memory.buffer).at(-1), 1);
  },
);

testSemanticsPreserved(
  "an infinite loop stays infinite",
  `(func $spin (param i32) (loop $again (br_if $again (local.get 0))))
  (func (export "called") (call $spin (i32.const 1)))
  (func (export "beforeTrap") (loop $again (br $again)) (unreachable))
  (func (export "odd") (local $count i32)
    (loop $again (br_if $again (i32.ne (local.tee $count (i32.add (local.get $count) (i32.const 2))) (i32.const 7)))))
  (func $tail (export "tail") (return_call $tail))`,
  ({ start }) => {
    for (const f of Object.values(start())) assertTimesOut(f);
  },
);

testSemanticsPreserved(
  "unbounded recursion overflows the stack",
  `(func $self (export "self") (call $self))
  (func $ping (param i32) (result i32) (call $pong (local.get 0)))
  (func $pong (param i32) (result i32) (call $ping (local.get 0)))
  (func (export "unused") (drop (call $ping (i32.const 1))))`,
  ({ start }) => {
    for (const f of Object.values(start())) assert.throws(f, RangeError);
  },
);
