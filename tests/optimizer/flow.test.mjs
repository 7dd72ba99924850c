// The flow analysis must model every path by which a value can flow, with and without `closedWorld`.
import {
  assembleFields,
  assertEqual,
  assertTraps,
  instantiateWithHost,
  LOG,
  testSemanticsPreserved,
} from "../support/harness.mjs";

function testOpenAndClosedWorld(name, fields, check) {
  testSemanticsPreserved(name, fields, check);
  testSemanticsPreserved(`${name}, in a closed world`, fields, check, { closedWorld: true });
}

const BOX = "(type $box (struct (field (mut i32))))";
const SET = "(struct.set $box 0 (ref.cast (ref $box) (local.get $it)) (i32.const 9))";
const ESCAPE_ROUTES = {
  "the host": [
    '(import "host" "returnArgument" (func $returnArgument (param externref) (result externref)))',
    "(any.convert_extern (call $returnArgument (extern.convert_any (local.get $made))))",
  ],
  "an exception": [
    "(tag $tag (param anyref))",
    `(block $caught (result anyref) (try_table (catch $tag $caught) (throw $tag (local.get $made))) (unreachable))`,
  ],
  "a table": [
    "(table $table 1 anyref)",
    "(table.set $table (i32.const 0) (local.get $made)) (table.get $table (i32.const 0))",
  ],
  "a copy of an array": [
    "(type $list (array (mut anyref))) (global $list (ref $list) (array.new_default $list (i32.const 1)))",
    `(array.copy $list $list (global.get $list) (i32.const 0) (array.new_fixed $list 1 (local.get $made))
      (i32.const 0) (i32.const 1)) (array.get $list (global.get $list) (i32.const 0))`,
  ],
  "a tail call": [
    `(type $pass (func (param anyref) (result anyref))) (global $pass (mut (ref $pass)) (ref.func $same))
    (func $same (type $pass) (local.get 0)) (func $tail (type $pass) (return_call_ref $pass (local.get 0) (global.get $pass)))`,
    "(call $tail (local.get $made))",
  ],
};
for (const [route, [fields, code]] of Object.entries(ESCAPE_ROUTES))
  testOpenAndClosedWorld(
    `an object that escapes and returns through ${route} can be written`,
    `${fields} ${BOX} (func (export "run") (result i32) (local $made (ref $box)) (local $it anyref)
      (local.set $made (struct.new $box (i32.const 1))) ${code} (local.set $it) ${SET}
      (struct.get $box 0 (local.get $made)))`,
    ({ start }) => assertEqual(start({ returnArgument: (value) => value }).run(), 9),
  );

const other = instantiateWithHost(
  await assembleFields(`${BOX} (type $outer (struct (field (ref $box)))) (type $callback (func (param i32) (result i32)))
    (func (export "mutateObject") (param anyref) (local $it anyref)
      (local.set $it (struct.get $outer 0 (ref.cast (ref $outer) (local.get 0)))) ${SET})
    (func (export "make") (result anyref) (struct.new $box (i32.const 5)))
    (func (export "invokeCallback") (param funcref) (result i32) (call_ref $callback (i32.const 4) (ref.cast (ref $callback) (local.get 0))))`),
);

testSemanticsPreserved(
  "in an open world, another module may mutate its arguments, allocate objects, and call references",
  `(import "host" "mutateObject" (func $mutateObject (param anyref))) (import "host" "make" (func $make (result anyref)))
  (import "host" "invokeCallback" (func $invokeCallback (param funcref) (result i32)))
  ${BOX} (type $outer (struct (field (ref $box)))) (elem declare func $next)
  (func $next (param i32) (result i32) (i32.add (local.get 0) (i32.const 1)))
  (func (export "run") (result i32 i32 i32 i32) (local $made (ref $box))
    (call $mutateObject (struct.new $outer (local.tee $made (struct.new $box (i32.const 1)))))
    (struct.get $box 0 (local.get $made)) (struct.get $box 0 (ref.cast (ref $box) (call $make)))
    (call $next (i32.const 0)) (call $invokeCallback (ref.func $next)))`,
  ({ start }) => assertEqual(start(other).run(), [9, 5, 1, 5]),
);

testOpenAndClosedWorld(
  "a call by class id still traps on an empty slot and on the wrong type, and a counter is not a constant",
  `(type $object (struct (field i32) (field (mut i32)))) (type $method (func (param (ref $object)) (result i32)))
  (table 6 funcref) (elem (i32.const 1) $count $never $wrong) (elem (i32.const 5) $never)
  (global $held (mut (ref $object)) (struct.new $object (i32.const 0) (i32.const 0)))
  (func $count (type $method)
    (struct.set $object 1 (local.get 0) (i32.add (struct.get $object 1 (local.get 0)) (i32.const 1)))
    (struct.get $object 1 (local.get 0)))
  (func $never (type $method) (i32.const -1)) (func $wrong (result i32) (i32.const -2))
  (func (export "wrong") (global.set $held (struct.new $object (i32.const 2) (i32.const 0))))
  (func (export "empty") (global.set $held (struct.new $object (i32.const 3) (i32.const 0))))
  (func (export "call") (result i32)
    (call_indirect (type $method) (global.get $held) (i32.add (struct.get $object 0 (global.get $held)) (i32.const 1))))`,
  ({ start }) => {
    const { call, wrong, empty } = start();
    assertEqual([call(), call(), call()], [1, 2, 3]);
    for (const change of [wrong, empty]) {
      change();
      assertTraps(call);
    }
  },
);

testOpenAndClosedWorld(
  "two objects of one class are not assumed to be identical",
  `${BOX} (global $a (ref $box) (struct.new $box (i32.const 1))) (global $b (ref $box) (struct.new $box (i32.const 1)))
  (func (export "same") (param i32) (result i32)
    (ref.eq (global.get $a) (select (result (ref $box)) (global.get $a) (global.get $b) (local.get 0))))`,
  ({ start }) => assertEqual([1, 0].map(start().same), [1, 0]),
);

testSemanticsPreserved(
  "types that `ref.test` distinguishes stay distinct under trapsNeverHappen",
  `(rec (type $cat (struct (field i32))) (type $dog (struct (field i32))))
  (func (export "isCat") (param i32) (result i32)
    (ref.test (ref $cat)
      (select (result anyref) (struct.new $cat (local.get 0)) (struct.new $dog (local.get 0)) (local.get 0))))`,
  ({ start }) => assertEqual([1, 0].map(start().isCat), [1, 0]),
  { closedWorld: true, trapsNeverHappen: true },
);

const SHAPES = `${BOX} (type $shape (struct (field i32) (field (mut i32)) (field (ref $box))))
  (global $sample (ref $box) (struct.new $box (i32.const 1)))`;

testOpenAndClosedWorld(
  "a field that one class never reads keeps its value in the others, its effects and its null check",
  `${LOG} ${SHAPES} (global $quiet (mut (ref null $shape)) (ref.null none))
  (global $loud (mut (ref $shape)) (struct.new $shape (i32.const 2) (i32.const 3) (struct.new $box (i32.const 4))))
  (func $noted (param i32) (result i32) (call $log (local.get 0)) (local.get 0))
  (func (export "make") (param i32)
    (global.set $quiet (struct.new $shape (i32.const 1) (call $noted (local.get 0)) (struct.new $box (local.get 0)))))
  (func (export "write") (param i32)
    (struct.set $shape 1 (global.get $quiet) (call $noted (local.get 0)))
    (struct.set $shape 1 (select (result (ref null $shape)) (global.get $loud) (global.get $quiet) (local.get 0))
      (local.get 0)))
  (func (export "read") (result i32 i32 i32)
    (struct.get $box 0 (global.get $sample)) (struct.get $shape 1 (global.get $loud))
    (struct.get $box 0 (struct.get $shape 2 (global.get $loud))))`,
  ({ start, log }) => {
    const { make, write, read } = start();
    assertTraps(() => write(5));
    make(6);
    assertEqual(read(), [1, 3, 4]);
    write(7);
    assertEqual(read(), [1, 7, 4]);
    assertEqual(log, [5, 6, 7]);
  },
);

const reader = instantiateWithHost(
  await assembleFields(`${SHAPES} (func (export "sum") (param anyref) (result i32) (local $it (ref $shape))
      (i32.add (struct.get $shape 1 (local.tee $it (ref.cast (ref $shape) (local.get 0))))
        (struct.get $box 0 (struct.get $shape 2 (local.get $it)))))`),
);

testSemanticsPreserved(
  "in an open world, a field that only another module reads keeps its value",
  `${SHAPES} (global $inner (ref $box) (struct.new $box (i32.const 20)))
  (global (export "fixed") (ref $shape) (struct.new $shape (i32.const 1) (i32.const 3) (global.get $inner)))
  (func (export "make") (param i32) (result anyref) (local $made (ref $shape))
    (local.set $made (struct.new $shape (i32.const 2) (i32.const 0) (struct.new $box (i32.const 40))))
    (struct.set $shape 1 (local.get $made) (local.get 0)) (local.get $made))`,
  ({ start }) => assertEqual([start().fixed.value, start().make(5)].map(reader.sum), [23, 45]),
);

const METHOD_USES = {
  "nothing else": "",
  "an export": '(export "second" (func $second))',
  "an exported table": '(export "table" (table 0))',
  "a reference": '(func (export "get") (result funcref) (ref.func $second))',
};
for (const [use, fields] of Object.entries(METHOD_USES))
  for (const closedWorld of use === "a reference" ? [false] : [false, true])
    testSemanticsPreserved(
      `methods keep the arguments that one of them or ${use} needs${closedWorld ? ", in a closed world" : ""}`,
      `${LOG} (type $object (struct (field i32))) (type $method (func (param i32 i32 i32) (result i32)))
      (table 2 funcref) (elem (i32.const 0) $first $second) ${fields}
      (func $first (type $method) (call $log (local.get 1)) (i32.const 8))
      (func $second (type $method) (call $log (local.get 2)) (i32.const 9))
      (func (export "run") (param i32 i32)
        (drop (call $first (i32.const 0) (local.get 1) (i32.const 0)))
        (drop (call_indirect (type $method) (i32.const 1) (i32.const 2) (i32.add (local.get 1) (i32.const 1))
          (struct.get $object 0 (select (result (ref $object))
            (struct.new $object (i32.const 1)) (struct.new $object (i32.const 0)) (local.get 0))))))`,
      ({ start, log }) => {
        const { run, second, table, get } = start();
        run(0, 4);
        run(1, 5);
        assertEqual(log, [4, 2, 5, 6]);
        const method = second ?? table?.get(1) ?? get?.();
        if (method) assertEqual([method(1, 2, 3), log.at(-1)], [9, 3]);
      },
      { closedWorld, trapsNeverHappen: true },
    );

testOpenAndClosedWorld(
  "a call reaches a slot that `table.grow` added",
  `${BOX} (type $method (func (param (ref $box)) (result i32))) (table 1 funcref) (elem (i32.const 0) $old)
  (elem declare func $new) (func $old (type $method) (i32.const 1)) (func $new (type $method) (struct.get $box 0 (local.get 0)))
  (func (export "run") (param i32) (result i32) (drop (table.grow (ref.func $new) (i32.const 1)))
    (call_indirect (type $method) (struct.new $box (i32.const 2)) (local.get 0)))`,
  ({ start }) => assertEqual([0, 1].map(start().run), [1, 2]),
);

testSemanticsPreserved(
  "a type stays public though the import that names it is unused",
  `${BOX} (import "host" "unused" (func (param (ref $box)))) (type $own (struct (field i64)))
  (func (export "own") (result anyref) (struct.new_default $own))
  (func (export "read") (param anyref) (result i32) (struct.get $box 0 (ref.cast (ref $box) (local.get 0))))`,
  ({ start }) => assertEqual(start({ unused() {} }).read(other.make()), 5),
  { closedWorld: true },
);
