import { test } from "node:test";
import {
  assembleFields,
  assertEqual,
  assertTraps,
  forEachOutput,
  instantiateWithHost,
  testSemanticsPreserved,
} from "../support/harness.mjs";

testSemanticsPreserved(
  "two equal allocations are two objects",
  `(type $box (struct (field i32)))
  (global $first (ref $box) (struct.new $box (i32.const 1))) (global $second (ref $box) (struct.new $box (i32.const 1)))
  (func $make (result (ref $box)) (struct.new $box (i32.const 1)))
  (func (export "direct") (result i32) (ref.eq (struct.new $box (i32.const 1)) (struct.new $box (i32.const 1))))
  (func (export "called") (result i32) (ref.eq (call $make) (call $make)))
  (func (export "globals") (result i32) (ref.eq (global.get $first) (global.get $second)))
  (func (export "rounds") (result i32) (local $now (ref null $box)) (local $before (ref null $box))
    (loop $again
      (local.set $before (local.get $now))
      (local.set $now (call $make))
      (br_if $again (ref.is_null (local.get $before))))
    (ref.eq (local.get $now) (local.get $before)))`,
  ({ start }) =>
    assertEqual(
      Object.values(start()).map((f) => f()),
      [0, 0, 0, 0],
    ),
);

for (const closedWorld of [false, true]) {
  const world = closedWorld ? "in a closed world" : "in an open world";

  testSemanticsPreserved(
    `fields alias through a subtype, ${world}`,
    `(type $base (sub (struct (field (mut i32))))) (type $derived (sub $base (struct (field (mut i32)) (field i32))))
    (func $overwrite (param $base (ref $base)) (param $derived (ref $derived)) (result i32)
      (struct.set $base 0 (local.get $base) (i32.const 1))
      (struct.set $derived 0 (local.get $derived) (i32.const 2))
      (struct.get $base 0 (local.get $base)))
    (func (export "f") (param $same i32) (result i32) (local $object (ref $derived))
      (local.set $object (struct.new_default $derived))
      (call $overwrite
        (select (result (ref $base)) (local.get $object) (struct.new_default $base) (local.get $same))
        (local.get $object)))`,
    ({ start }) => assertEqual([start().f(1), start().f(0)], [2, 1]),
    { closedWorld },
  );

  testSemanticsPreserved(
    `a packed field truncates stored values, ${world}`,
    `(type $bytes (struct (field (mut i8))))
    (func (export "f") (param i32) (result i32 i32) (local $object (ref $bytes))
      (local.set $object (struct.new $bytes (local.get 0)))
      (struct.get_u $bytes 0 (local.get $object)) (struct.get_s $bytes 0 (local.get $object)))`,
    ({ start }) => assertEqual(start().f(0x1ff), [255, -1]),
    { closedWorld },
  );

  testSemanticsPreserved(
    `types stay distinct where a cast or call_indirect can distinguish them, ${world}`,
    `(rec (type $cat (struct)) (type $dog (struct))) (rec (type $this (func)) (type $that (func)))
    (rec (type $lonely (struct)) (type $unused (array i8))) (type $plain (struct))
    (table funcref (elem $isThis $isThat)) (func $isThis (type $this)) (func $isThat (type $that))
    (func (export "isCat") (param i32) (result i32)
      (ref.test (ref $cat) (select (result anyref) (struct.new $cat) (struct.new $dog) (local.get 0))))
    (func (export "isPlain") (param i32) (result i32)
      (ref.test (ref $plain) (select (result anyref) (struct.new $plain) (struct.new $lonely) (local.get 0))))
    (func (export "call") (param i32) (call_indirect (type $this) (local.get 0)))
    (func (export "callThat") (call_indirect (type $this) (i32.const 1)))`,
    ({ start }) => {
      const { isCat, isPlain, call, callThat } = start();
      assertEqual([isCat(1), isCat(0), isPlain(1), isPlain(0), call(0)], [1, 0, 1, 0, undefined]);
      assertTraps(() => call(1));
      assertTraps(callThat);
    },
    { closedWorld },
  );
}

testSemanticsPreserved(
  "a cast or an access traps though its result is unused",
  `(type $box (struct (field i32))) (type $list (array i32))
  (func (export "cast") (param anyref) (drop (ref.cast (ref $box) (local.get 0))))
  (func (export "nonNull") (param anyref) (drop (ref.as_non_null (local.get 0))))
  (func (export "field") (param (ref null $box)) (drop (struct.get $box 0 (local.get 0))))
  (func (export "element") (drop (array.get $list (array.new_fixed $list 1 (i32.const 0)) (i32.const 1))))`,
  ({ start }) => {
    for (const f of Object.values(start())) assertTraps(() => f(null));
  },
);

test("an imported function may be of a subtype of the type that it is declared with", async () => {
  const TYPES = "(type $base (sub (func))) (type $derived (sub $base (func)))";
  const host = instantiateWithHost(await assembleFields(`${TYPES} (func (export "derived") (type $derived))`));
  const input = await assembleFields(`${TYPES} (import "host" "derived" (func $import (type $base)))
    (elem declare func $import)
    (func (export "test") (result i32) (ref.test (ref $derived) (ref.func $import)))
    (func (export "cast") (result i32) (ref.is_null (ref.cast (ref $derived) (ref.func $import))))`);
  await forEachOutput(input, (bytes) =>
    assertEqual(
      Object.values(instantiateWithHost(bytes, host)).map((f) => f()),
      [1, 0],
    ),
  );
});
