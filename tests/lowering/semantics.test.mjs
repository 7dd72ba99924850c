import assert from "node:assert/strict";
import { print } from "@bytecodealliance/jco";
import { LOWERED_PATTERNS } from "../support/fuzzer/features.mjs";
import { assertEqual, MEMORY, testSemanticsPreserved } from "../support/harness.mjs";

const policy = { lower: Object.keys(LOWERED_PATTERNS) };

testSemanticsPreserved(
  "lowering uses no scratch space in the program's memory",
  `${MEMORY} (data $text "abcd")
  (func (export "f") (param f64 i64) (result f64 i64)
    (memory.init $text (i32.const 100) (i32.const 0) (i32.const 4))
    (memory.copy (i32.const 101) (i32.const 100) (i32.const 4))
    (f64.copysign (f64.nearest (local.get 0)) (f64.load align=1 (i32.const 1)))
    (i64.div_s (i64.mul (local.get 1) (local.get 1)) (i64.popcnt (local.get 1))))`,
  ({ start }) => {
    const { f, memory } = start();
    const expected = Buffer.from(Buffer.from(memory.buffer).fill(0xaa));
    expected.write("aabcd", 100);
    assertEqual(f(2.5, 3_000_000_000n), [-2, 9_000_000_000_000_000_000n / 12n]);
    assertEqual(Buffer.from(memory.buffer), expected);
  },
  policy,
);

testSemanticsPreserved(
  "no rule reintroduces a lowered operation",
  `${MEMORY}
  (func (export "rotate") (param i32) (result i32)
    (i32.or (i32.shl (local.get 0) (i32.const 8)) (i32.shr_u (local.get 0) (i32.const 24))))
  (func (export "extend") (param i32) (result i32)
    (i32.add (i32.extend16_s (local.get 0)) (i32.shr_s (i32.shl (local.get 0) (i32.const 24)) (i32.const 24))))
  (func (export "scale") (param i64) (result i64)
    (i64.add (i64.add (i64.shl (local.get 0) (i64.const 2)) (local.get 0)) (i64.mul (local.get 0) (i64.const 3))))
  (func (export "load") (param i32) (result f32) (f32.reinterpret_i32 (i32.load align=1 (local.get 0))))
  (func (export "store") (param i32 f64) (i64.store align=2 (local.get 0) (i64.reinterpret_f64 (local.get 1))))
  (func (export "clear") (param i32)
    (memory.fill (local.get 0) (i32.const 0) (local.get 0))
    ${Array.from({ length: 12 }, (_, index) => `(i64.store offset=${index * 8} (local.get 0) (i64.const 0))`).join("")})`,
  async ({ start, bytes, report }) => {
    const { rotate, extend, scale } = start();
    assertEqual([rotate(0x01020304), extend(0xff), scale(2n)], [0x02030401, 254, 16n]);
    if (report) for (const pattern of Object.values(LOWERED_PATTERNS)) assert.doesNotMatch(await print(bytes), pattern);
  },
  policy,
);
