import { assembleFields, assertEqual, assertTraps, testSemanticsPreserved } from "../support/harness.mjs";

const testClosedWorld = (name, fields, check) => testSemanticsPreserved(name, fields, check, { closedWorld: true });

testClosedWorld(
  "a field that is constant in each subtype is not constant in their supertype",
  `(type $shape (sub (struct (field i8)))) (type $dot (sub $shape (struct (field i8))))
  (type $line (sub $shape (struct (field i8) (field i32))))
  (global $dot (ref $dot) (struct.new $dot (i32.const 0x1fe)))
  (global $held (mut (ref null $shape)) (ref.null none))
  (func (export "hold") (param i32)
    (global.set $held (select (result (ref $shape))
      (global.get $dot) (struct.new $line (i32.const 2) (local.get 0)) (local.get 0))))
  (func (export "kind") (result i32) (struct.get_u $shape 0 (global.get $held)))
  (func (export "dotKind") (result i32) (struct.get_s $shape 0 (ref.cast (ref null $dot) (global.get $held))))`,
  ({ start }) => {
    const { hold, kind, dotKind } = start();
    assertTraps(dotKind);
    hold(1);
    assertEqual([kind(), dotKind()], [254, -2]);
    hold(0);
    assertEqual(kind(), 2);
    assertTraps(dotKind);
  },
);

testClosedWorld(
  "a write through a supertype reaches its subtypes, and a write of an unread field still traps",
  `(type $base (sub (struct (field (mut i32)) (field (mut i32)))))
  (type $derived (sub $base (struct (field (mut i32)) (field (mut i32)))))
  (global $wide (mut (ref null $base)) (ref.null none)) (global $narrow (mut (ref null $derived)) (ref.null none))
  (func (export "make") (global.set $narrow (struct.new_default $derived)) (global.set $wide (global.get $narrow)))
  (func (export "ignored") (struct.set $base 0 (global.get $wide) (i32.const 1)))
  (func (export "write") (struct.set $base 1 (global.get $wide) (i32.const 7)))
  (func (export "read") (result i32) (struct.get $derived 1 (global.get $narrow)))`,
  ({ start }) => {
    const { make, ignored, write, read } = start();
    assertTraps(ignored);
    make();
    assertEqual([ignored(), read(), write(), read()], [undefined, 0, undefined, 7]);
  },
);

testClosedWorld(
  "types stay distinct after their differing fields are removed",
  `(type $cat (struct (field i32))) (type $dog (struct (field i64)))
  (type $one (func (param i32) (result i32))) (type $two (func (param i64) (result i32)))
  (table funcref (elem $isOne $isTwo $plain))
  (func $isOne (type $one) (i32.const 1)) (func $isTwo (type $two) (i32.const 2))
  (func $plain (export "plain") (result i32) (i32.const 3))
  (func (export "isCat") (param i32 i32) (result i32)
    (ref.test (ref $cat)
      (select (result anyref) (struct.new $cat (local.get 0)) (struct.new $dog (i64.const 1)) (local.get 0))))
  (func (export "one") (param i32 i32) (result i32) (call_indirect (type $one) (local.get 1) (local.get 0)))
  (func (export "two") (param i32 i32) (result i32) (call_indirect (type $two) (i64.const 9) (local.get 0)))`,
  ({ start }) => {
    const { isCat, one, two } = start();
    assertEqual([isCat(1), isCat(0), one(0), two(1)], [1, 0, 1, 2]);
    for (const call of [() => one(1), () => one(2), () => two(0), () => two(2)]) assertTraps(call);
  },
);

const other = new WebAssembly.Module(
  await assembleFields(`(rec (type $pair (struct (field i32) (field i32))) (type (struct)))
  (func (export "pair") (result (ref $pair)) (struct.new $pair (i32.const 5) (i32.const 6)))
  (func (export "second") (param (ref $pair)) (result i32) (struct.get $pair 1 (local.get 0)))
  (func (export "twice") (param i64) (result i64) (i64.add (local.get 0) (local.get 0)))`),
);

testClosedWorld(
  "another module's objects and functions still match the public types",
  `(rec (type $pair (struct (field i32) (field i32))) (type (struct))) (type $long (func (param i64) (result i64)))
  (import "host" "pair" (func $pair (result (ref $pair))))
  (import "host" "second" (func $second (param (ref $pair)) (result i32)))
  (func (export "f") (result i32 i32)
    (struct.get $pair 0 (call $pair)) (call $second (struct.new $pair (i32.const 1) (i32.const 2))))
  (func (export "apply") (param funcref) (result i64) (call_ref $long (i64.const 4) (ref.cast (ref $long) (local.get 0))))`,
  ({ start }) => {
    const { exports } = new WebAssembly.Instance(other);
    const { f, apply } = start(exports);
    assertEqual([f(), apply(exports.twice)], [[5, 2], 8n]);
  },
);

testClosedWorld(
  "a builtin reads and writes the arrays that it is given",
  `(type $chars (array (mut i16)))
  (import "wasm:js-string" "fromCharCodeArray" (func $from (param (ref null $chars) i32 i32) (result (ref extern))))
  (import "wasm:js-string" "intoCharCodeArray" (func $into (param externref (ref null $chars) i32) (result i32)))
  (func (export "shout") (param externref) (result externref) (local $chars (ref $chars))
    (local.set $chars (array.new $chars (i32.const 33) (i32.const 3)))
    (drop (call $into (local.get 0) (local.get $chars) (i32.const 0)))
    (call $from (local.get $chars) (i32.const 0) (i32.const 3)))`,
  ({ bytes }) => {
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(bytes, { builtins: ["js-string"] }));
    assertEqual(exports.shout("hi"), "hi!");
  },
);
