import { assertEqual, LOG, MEMORY, testSemanticsPreserved } from "../support/harness.mjs";

const STACK = `${MEMORY} (global $__stack_pointer (export "sp") (mut i32) (i32.const 1024))`;
const ENTER = `(local $frame i32)
  (global.set $__stack_pointer (local.tee $frame (i32.sub (global.get $__stack_pointer) (i32.const 16))))`;
const LEAVE = "(global.set $__stack_pointer (i32.add (local.get $frame) (i32.const 16)))";
const testWithPrivateStack = (name, fields, check) =>
  testSemanticsPreserved(name, `${LOG} ${STACK} ${fields}`, check, { privateStack: true });

testWithPrivateStack(
  "a narrow slot truncates stored values, and overlapping slots stay in memory",
  `(func (export "f") (param i32 i64) (result i32 i32 i64 i64 i32) ${ENTER}
    (i32.store8 (local.get $frame) (local.get 0))
    (i64.store32 offset=4 (local.get $frame) (local.get 1))
    (i64.store offset=8 (local.get $frame) (local.get 1))
    (call $log (i32.const 0))
    (i32.load8_u (local.get $frame)) (i32.load8_s (local.get $frame))
    (i64.load32_u offset=4 (local.get $frame)) (i64.load32_s offset=4 (local.get $frame))
    (i32.load offset=12 (local.get $frame))
    ${LEAVE})`,
  ({ start }) => assertEqual(start().f(0x1fe, 0x7_ffff_fffen), [254, -2, 0xffff_fffen, -2n, 7]),
);

testWithPrivateStack(
  "a callee that receives one address in a frame may access the whole frame",
  `(func $writeBelowAddress (export "writeBelowAddress") (param i32) (i32.store (i32.sub (local.get 0) (i32.const 4)) (i32.const 9)))
  (table funcref (elem $writeBelowAddress))
  (func (export "f") (param i32) (result i32) ${ENTER}
    (i32.store offset=4 (local.get $frame) (i32.const 1))
    (call_indirect (param i32) (i32.add (local.get $frame) (i32.const 8)) (local.get 0))
    (i32.load offset=4 (local.get $frame))
    ${LEAVE})`,
  ({ start }) => assertEqual(start().f(0), 9),
);

testWithPrivateStack(
  "an indexed access or a copy may alias a slot",
  `(func (export "indexed") (param i32) (result i32) ${ENTER}
    (i32.store offset=4 (local.get $frame) (i32.const 1))
    (i32.store (i32.add (local.get $frame) (local.get 0)) (i32.const 2))
    (i32.load offset=4 (local.get $frame))
    ${LEAVE})
  (func (export "copied") (param i32) (result i32) ${ENTER}
    (i32.store offset=4 (local.get $frame) (local.get 0))
    (memory.copy (i32.add (local.get $frame) (i32.const 8)) (local.get $frame) (i32.const 8))
    (i32.load offset=12 (local.get $frame))
    ${LEAVE})`,
  ({ start }) => assertEqual([start().indexed(0), start().indexed(4), start().copied(5)], [1, 2, 5]),
);

for (const [form, formatTry] of Object.entries({
  try: (body) => `try ${body} catch_all end`,
  try_table: (body) => `(block $caught (try_table (catch_all $caught) ${body}))`,
})) {
  testWithPrivateStack(
    `the handler of a ${form} sees a slot's last value, and restores the stack pointer`,
    `(tag $oops)
    (func $fail (export "fail") (param i32) ${ENTER}
      (call $log (local.get $frame))
      (if (local.get 0) (then (throw $oops)))
      ${LEAVE})
    (func (export "f") (param i32) (result i32) ${ENTER}
      (i32.store (local.get $frame) (i32.const 1))
      ${formatTry(`(i32.store (local.get $frame) (i32.const 2)) (call $fail (local.get 0))
        (i32.store (local.get $frame) (i32.const 3))`)}
      (i32.load (local.get $frame))
      ${LEAVE})`,
    ({ start }) => {
      const { f, sp } = start();
      assertEqual([f(0), f(1), sp.value], [3, 2, 1024]);
    },
  );
}

testSemanticsPreserved(
  "without privateStack, the host can read a stack frame",
  `${STACK} (func (export "f") ${ENTER} (i32.store (local.get $frame) (i32.const 7)) ${LEAVE})`,
  ({ start }) => {
    const { f, memory } = start();
    f();
    assertEqual(new Int32Array(memory.buffer, 1008)[0], 7);
  },
);
