// A manually maintained use count becomes stale when a dead instruction is reused. In these tests, a stale count would
// be 1 for a load that has several uses.
import { assertEqual, testSemanticsPreserved } from "../support/harness.mjs";

const BYTES = String.raw`(memory (export "memory") 1) (data (i32.const 0) "\90\ff\00\00\00\00\f8\3f")`;

testSemanticsPreserved(
  "a load that is narrowed for one use keeps its sign for another",
  `${BYTES} (func (export "f") (param $at i32) (result i32 i64) (local $wide i64)
    (local.set $wide (i64.load16_u (local.get $at)))
    (i32.store16 (local.get $at) (i32.wrap_i64 (local.get $wide)))
    (i32.wrap_i64 (local.get $wide))
    (i64.extend16_s (local.get $wide)))`,
  ({ start }) => assertEqual(start().f(0), [0xff90, -0x70n]),
);

testSemanticsPreserved(
  "a load that is an address twice keeps its value when it is also extended",
  `${BYTES} (data (i32.const 400) "\\21") (func (export "f") (param $at i32) (result i32 i32 i32) (local $byte i32)
    (local.set $byte (i32.load8_u (local.get $at)))
    (i32.load8_u (i32.add (local.get $byte) (i32.const 256)))
    (i32.load8_u (i32.add (local.get $byte) (i32.const 256)))
    (i32.extend8_s (local.get $byte)))`,
  ({ start }) => assertEqual(start().f(0), [0x21, 0x21, -0x70]),
);

testSemanticsPreserved(
  "a load that is a condition twice keeps its type when it is also widened",
  `${BYTES} (func (export "f") (param $at i32) (result f32 f32 i64) (local $byte i32)
    (local.set $byte (i32.load8_u (local.get $at)))
    (select (f32.const 1) (f32.const 2) (i32.eqz (local.get $byte)))
    (select (f32.const 3) (f32.const 4) (i32.eqz (local.get $byte)))
    (i64.extend_i32_u (local.get $byte)))`,
  ({ start }) => assertEqual(start().f(0), [2, 4, 0x90n]),
);

testSemanticsPreserved(
  "a float that is written back as bits keeps its type",
  `${BYTES} (func (export "f") (param $at i32) (result i32 i32) (local $float f32)
    (local.set $float (f32.load (local.get $at)))
    (i32.store (local.get $at) (i32.reinterpret_f32 (local.get $float)))
    (i32.store (i32.const 32) (i32.reinterpret_f32 (local.get $float)))
    (i32.reinterpret_f32 (local.get $float))
    (i32.load (i32.const 32)))`,
  ({ start }) => assertEqual(start().f(4), [0x3ff80000, 0x3ff80000]),
);
