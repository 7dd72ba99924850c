import { assertEqual, assertTraps, LOG, MEMORY, readWords, testSemanticsPreserved } from "../support/harness.mjs";

const TRACE = `${LOG} (func $note (param i32) (result i32) (call $log (local.get 0)) (local.get 0))`;

testSemanticsPreserved(
  "the arguments of a call that must trap are still computed",
  `${TRACE} (type $takes (func (param i32))) (table 1 funcref)
  (func $trap (param i32) (unreachable))
  (func (export "direct") (call $trap (call $note (i32.const 1))))
  (func (export "emptySlot") (call_indirect (type $takes) (call $note (i32.const 2)) (i32.const 0)))
  (func (export "null") (call_ref $takes (call $note (i32.const 3)) (ref.null $takes)))`,
  ({ start, log }) => {
    for (const f of Object.values(start())) assertTraps(f);
    assertEqual(log, [1, 2, 3]);
  },
);

testSemanticsPreserved(
  "the side effects of unused arguments occur in order",
  `${TRACE}
  (func $second (param i32 i32 i32) (result i32) (local.get 1))
  (func (export "f") (result i32) (call $second (call $note (i32.const 1)) (call $note (i32.const 2)) (call $note (i32.const 3))))`,
  ({ start, log }) => assertEqual([start().f(), log], [2, [1, 2, 3]]),
);

testSemanticsPreserved(
  "the value of a br_if is evaluated before its condition",
  `(global $count (mut i32) (i32.const 0))
  (func $bump (result i32) (global.set $count (i32.add (global.get $count) (i32.const 1))) (global.get $count))
  (func (export "global") (result i32)
    (block $out (result i32) (drop (br_if $out (global.get $count) (call $bump))) (i32.const -1)))
  (func (export "local") (param $x i32) (result i32)
    (block $out (result i32)
      (drop (br_if $out (local.get $x) (local.tee $x (i32.sub (local.get $x) (i32.const 1)))))
      (i32.sub (local.get $x) (i32.const 9))))`,
  ({ start }) => {
    const { global, local } = start();
    assertEqual([global(), global(), local(5), local(1)], [0, 1, 5, -9]);
  },
);

testSemanticsPreserved(
  "a store is not hoisted above an early return",
  `${MEMORY}
  (func (export "f") (param $leave i32) (param $which i32)
    (if (local.get $which)
      (then (br_if 1 (local.get $leave)) (i32.store (i32.const 0) (i32.const 1)))
      (else (i32.store (i32.const 0) (i32.const 1)))))`,
  ({ start }) => {
    const { f, memory } = start();
    f(1, 1);
    assertEqual(readWords(memory, 1), [0]);
    f(1, 0);
    assertEqual(readWords(memory, 1), [1]);
  },
);

testSemanticsPreserved(
  "copies on a back edge are neither swapped nor lost",
  `(func (export "swap") (param $a i32) (param $b i32) (param $rounds i32) (result i32 i32) (local $spare i32)
    (loop $again
      (local.set $spare (local.get $a)) (local.set $a (local.get $b)) (local.set $b (local.get $spare))
      (br_if $again (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
    (local.get $a) (local.get $b))
  (func (export "previous") (param $limit i32) (result i32) (local $now i32) (local $before i32)
    (loop $again
      (local.set $before (local.get $now))
      (local.set $now (i32.add (local.get $now) (i32.const 1)))
      (br_if $again (i32.lt_u (local.get $now) (local.get $limit))))
    (local.get $before))
  (func (export "rotate") (param $rounds i32) (result i32) (local $a i32) (local $b i32) (local $c i32)
    (local.set $b (i32.const 1)) (local.set $c (i32.const 2))
    (block $done (loop $again
      (local.get $a) (local.get $b) (local.get $c) (local.set $b) (local.set $a) (local.set $c)
      (br_table $done $again (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1))))))
    (i32.add (i32.mul (local.get $a) (i32.const 10)) (local.get $b)))`,
  ({ start }) => {
    const { swap, previous, rotate } = start();
    assertEqual(
      [swap(1, 2, 3), swap(1, 2, 4), previous(5), rotate(1), rotate(2), rotate(3)],
      [[2, 1], [1, 2], 4, 12, 20, 1],
    );
  },
);

testSemanticsPreserved(
  "an inlined callee's locals are zeroed in every iteration",
  `${LOG}
  (func $callee (param $set i32) (result i32) (local $value i32)
    (if (local.get $set) (then (local.set $value (i32.const 7))))
    (local.get $value))
  (func (export "f") (param $rounds i32)
    (loop $again
      (call $log (call $callee (i32.and (local.get $rounds) (i32.const 1))))
      (br_if $again (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1))))))`,
  ({ start, log }) => {
    start().f(3);
    assertEqual(log, [7, 0, 7]);
  },
);

testSemanticsPreserved(
  "a loop's parameters carry values between iterations",
  `(func (export "fibonacci") (param $rounds i32) (result i32) (local $next i32)
    (i32.const 0) (i32.const 1)
    (loop $again (param i32 i32) (result i32 i32)
      (local.tee $next) (i32.add) (local.get $next) (call $swap)
      (br_if $again (local.tee $rounds (i32.sub (local.get $rounds) (i32.const 1)))))
    (drop))
  (func $swap (param i32 i32) (result i32 i32) (local.get 1) (local.get 0))`,
  ({ start }) => assertEqual(start().fibonacci(10), 55),
);

testSemanticsPreserved(
  "a non-nullable local is set wherever validation needs it",
  `(type $box (struct (field (mut i32))))
  (global $kept (mut (ref null $box)) (ref.null $box))
  (func $make (param i32) (result (ref $box)) (local $made (ref $box))
    (global.set $kept (local.tee $made (struct.new $box (local.get 0))))
    (local.get $made))
  (func (export "f") (param $which i32) (result i32) (local $box (ref $box))
    (local.set $box (call $make (i32.const 1)))
    (if (local.get $which)
      (then (local.set $box (call $make (i32.const 2))))
      (else (local.set $box (call $make (i32.const 3))) (drop (call $make (i32.const 4)))))
    (i32.add (struct.get $box 0 (local.get $box)) (ref.eq (local.get $box) (global.get $kept))))`,
  ({ start }) => assertEqual([start().f(2), start().f(0)], [3, 3]),
);
