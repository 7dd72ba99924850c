import assert from "node:assert/strict";
import { print } from "@bytecodealliance/jco";
import { assertEqual, assertTraps, MEMORY, testSemanticsPreserved } from "../support/harness.mjs";

const SIGNALLING = 0x7fa00000;
const QUIET = 0x7fc00000;
const MIN = -(2 ** 31);
const MAX = 2 ** 31 - 1;

const formatBitsFunction = (name, instructions) =>
  `(func (export "${name}") (param i32) (result i32) local.get 0 f32.reinterpret_i32 ${instructions} i32.reinterpret_f32)`;

testSemanticsPreserved(
  "float arithmetic with a neutral operand still quiets a NaN",
  [
    formatBitsFunction("times", "f32.const 1 f32.mul"),
    formatBitsFunction("over", "f32.const 1 f32.div"),
    formatBitsFunction("plus", "f32.const -0 f32.add"),
    formatBitsFunction("minus", "f32.const 0 f32.sub"),
    formatBitsFunction("negated", "f32.const -1 f32.mul"),
    formatBitsFunction("widened", "f64.promote_f32 f32.demote_f64"),
  ].join(""),
  ({ start }) => {
    for (const f of Object.values(start())) assertEqual(f(SIGNALLING) & QUIET, QUIET);
  },
);

testSemanticsPreserved(
  "0 and -0 are distinguished",
  `(func (export "plus") (param f64) (result f64) (f64.add (local.get 0) (f64.const 0)))
  (func (export "from") (param f64) (result f64) (f64.sub (f64.const 0) (local.get 0)))
  (func (export "choose") (param i32) (result f64) (select (f64.const 0) (f64.const -0) (local.get 0)))
  (func (export "known") (param f64) (result f64)
    (if (result f64) (f64.eq (local.get 0) (f64.const 0)) (then (local.get 0)) (else (f64.const 1))))
  (func (export "initial") (param i32) (result f64) (local f64)
    (if (local.get 0) (then (local.set 1 (f64.const -0))))
    (local.get 1))
  (func (export "least") (result f64) (f64.min (f64.const 0) (f64.const -0)))
  (func $positive (result f64) (f64.const 0))
  (func $negative (result f64) (f64.const -0))
  (func (export "both") (result f64 f64) (call $positive) (call $negative))`,
  ({ start }) => {
    const { plus, from, choose, known, initial, least, both } = start();
    assertEqual(
      [plus(-0), from(0), choose(1), choose(0), known(-0), initial(1), least(), both()],
      [0, 0, 0, -0, -0, -0, -0, [0, -0]],
    );
  },
);

testSemanticsPreserved(
  "a negated comparison is true for a NaN operand",
  `(func (export "notLess") (param f64) (result i32) (i32.eqz (f64.lt (local.get 0) (f64.const 1))))
  (func (export "otherwise") (param f64) (result i32)
    (if (f64.ge (local.get 0) (f64.const 1)) (then) (else (return (i32.const 1))))
    (i32.const 0))
  (func (export "unequal") (param f64) (result i32) (f64.ne (local.get 0) (local.get 0)))`,
  ({ start }) => {
    for (const f of Object.values(start())) assertEqual(f(NaN), 1);
  },
);

testSemanticsPreserved(
  "a constant NaN keeps its bits, and does not convert to an integer",
  `(func (export "negated") (result i32) (i32.reinterpret_f32 (f32.neg (f32.const nan:0x200000))))
  (func (export "signed") (result i64) (i64.reinterpret_f64 (f64.copysign (f64.const -nan:0x1) (f64.const 1))))
  (func (export "saturated") (result i32) (i32.trunc_sat_f32_s (f32.const nan)))
  (func (export "truncated") (result i32) (i32.trunc_f32_s (f32.const nan)))
  (func (export "least") (result f32) (f32.min (f32.const 1) (f32.const nan)))
  (func (export "roundedOnce") (result f32) (f32.convert_i64_u (i64.const 0x8000008000000001)))`,
  ({ start }) => {
    const { negated, signed, saturated, truncated, least, roundedOnce } = start();
    assertEqual([negated(), signed(), saturated(), least()], [SIGNALLING | MIN, 0x7ff0000000000001n, 0, NaN]);
    assertEqual(roundedOnce(), 2 ** 63 + 2 ** 40);
    assertTraps(truncated);
  },
);

testSemanticsPreserved(
  "relaxed SIMD is not constant-folded",
  `(func (export "f") (result i32) (i32x4.extract_lane 0 (i32x4.relaxed_trunc_f32x4_s (v128.const f32x4 nan 0 0 0))))`,
  async ({ bytes }) => assert.match(await print(bytes), /relaxed_trunc/),
);

testSemanticsPreserved(
  "a constant is not moved across a comparison whose operand can overflow",
  `(func (export "signed") (param i32) (result i32) (i32.gt_s (i32.add (local.get 0) (i32.const 1)) (i32.const 5)))
  (func (export "unsigned") (param i32) (result i32) (i32.lt_u (i32.sub (local.get 0) (i32.const 3)) (i32.const 5)))
  (func (export "grows") (param i32) (result i32) (i32.gt_s (i32.add (local.get 0) (i32.const 1)) (local.get 0)))
  (func (export "atMost") (param i32) (result i32) (i32.le_s (local.get 0) (i32.const 0x7fffffff)))
  (func (export "difference") (param i32) (result i32) (i32.lt_s (i32.sub (local.get 0) (i32.const 1)) (i32.const 0)))`,
  ({ start }) => {
    const { signed, unsigned, grows, atMost, difference } = start();
    assertEqual([signed(MAX), unsigned(0), grows(MAX), atMost(MAX), difference(MIN)], [0, 0, 0, 1, 0]);
  },
);

testSemanticsPreserved(
  "shift counts are not summed beyond the bit width",
  `(func (export "left") (param i32) (result i32) (i32.shl (i32.shl (local.get 0) (i32.const 20)) (i32.const 20)))
  (func (export "right") (param i32) (result i32) (i32.shr_s (i32.shr_s (local.get 0) (i32.const 20)) (i32.const 20)))
  (func (export "masked") (param i32) (result i32) (i32.shr_u (i32.shr_u (local.get 0) (i32.const 33)) (i32.const 1)))
  (func (export "halved") (param i32) (result i32) (i32.div_s (local.get 0) (i32.const 2)))`,
  ({ start }) => {
    const { left, right, masked, halved } = start();
    assertEqual([left(1), right(MIN), masked(8), halved(-1)], [0, -1, 2, 0]);
  },
);

testSemanticsPreserved(
  "an addition wraps, and an offset does not",
  String.raw`${MEMORY} (data (i32.const 4) "\2a")
  (func (export "added") (param i32) (result i32) (i32.load (i32.add (local.get 0) (i32.const 8))))
  (func (export "offset") (param i32) (result i32) (i32.load offset=8 (local.get 0)))
  (func (export "constant") (result i32) (i32.load offset=8 (i32.const -4)))`,
  ({ start }) => {
    const { added, offset, constant } = start();
    assertEqual(added(-4), 42);
    assertTraps(() => offset(-4));
    assertTraps(constant);
  },
);

testSemanticsPreserved(
  "addresses of 2^31 and more are not negative",
  String.raw`(memory 32769) (data (i32.const 0x80000000) "\07") (data (i32.const 0) "\01")
  (func (export "data") (result i32) (i32.load8_u (i32.const 0x80000000)))
  (func (export "aliased") (result i32)
    (i32.store (i32.const 0x80000008) (i32.const 1))
    (i32.store offset=0x7fffffff (i32.const 9) (i32.const 2))
    (i32.load (i32.const 0x80000008)))
  (func (export "beyond") (drop (i32.load (i32.const -8))))`,
  ({ start }) => {
    const { data, aliased, beyond } = start();
    assertEqual([data(), aliased()], [7, 2]);
    assertTraps(beyond);
  },
);
