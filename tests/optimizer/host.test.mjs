import { assertEqual, assertTraps, MEMORY, readWords, testSemanticsPreserved } from "../support/harness.mjs";

const VISIT = '(import "host" "callHost" (func $callHost))';

for (const [route, call] of Object.entries({ an_import: "(call $callHost)", a_table: "(call_indirect (i32.const 0))" }))
  testSemanticsPreserved(
    `a call through ${route.replace("_", " ")} may re-enter, and read and write private state`,
    `${VISIT} (table funcref (elem $callHost)) (memory 1) (global $private (mut i32) (i32.const 0))
    (func (export "double")
      (global.set $private (i32.mul (global.get $private) (i32.const 2)))
      (i32.store (i32.const 0) (i32.mul (i32.load (i32.const 0)) (i32.const 2))))
    (func (export "f") (result i32)
      (global.set $private (i32.const 1)) (i32.store (i32.const 0) (i32.const 10))
      ${call}
      (i32.add (global.get $private) (i32.load (i32.const 0)))
      (global.set $private (i32.const 0)) (i32.store (i32.const 0) (i32.const 0)))`,
    ({ start }) => {
      const { f, double } = start({ callHost: () => double() });
      assertEqual(f(), 22);
    },
  );

testSemanticsPreserved(
  "the host may call a function that escaped as a reference",
  `(import "host" "receiveFunction" (func $receiveFunction (param funcref))) (global $private (mut i32) (i32.const 0))
  (elem declare func $setter)
  (func $setter (param i32) (global.set $private (local.get 0)))
  (func (export "f") (result i32) (call $setter (i32.const 1)) (call $receiveFunction (ref.func $setter)) (global.get $private))`,
  ({ start }) => assertEqual(start({ receiveFunction: (setter) => setter(8) }).f(), 8),
);

testSemanticsPreserved(
  "the host may change exported memories, tables and globals at any call",
  `${VISIT} ${MEMORY} (table (export "table") funcref (elem $one)) (global $flag (export "flag") (mut i32) (i32.const 0))
  (func $one (result i32) (i32.const 1))
  (func (export "two") (result i32) (i32.const 2))
  (func $look (result i32 i32 i32 i32)
    (i32.load (i32.const 0)) (memory.size) (call_indirect (result i32) (i32.const 0)) (global.get $flag))
  (func (export "f") (result i32 i32 i32 i32 i32 i32 i32 i32) (call $look) (call $callHost) (call $look))`,
  ({ start }) => {
    const { f, two, memory, table, flag } = start({
      callHost() {
        memory.grow(1);
        new Int32Array(memory.buffer)[0] = 5;
        table.set(0, two);
        flag.value = 7;
      },
    });
    assertEqual(f(), [0, 1, 1, 0, 5, 2, 2, 7]);
  },
);

testSemanticsPreserved(
  "two imports may alias",
  `(import "host" "a" (global $a (mut i32))) (import "host" "b" (global $b (mut i32)))
  (import "host" "first" (memory $first 1)) (import "host" "second" (memory $second 1))
  (func (export "globals") (result i32) (global.set $a (i32.const 1)) (global.set $b (i32.const 2)) (global.get $a))
  (func (export "memories") (result i32)
    (i32.store $first (i32.const 0) (i32.const 1)) (i32.store $second (i32.const 0) (i32.const 2))
    (i32.load $first (i32.const 0)))`,
  ({ start }) => {
    const [global, memory] = [
      new WebAssembly.Global({ value: "i32", mutable: true }),
      new WebAssembly.Memory({ initial: 1 }),
    ];
    const { globals, memories } = start({ a: global, b: global, first: memory, second: memory });
    assertEqual([globals(), memories()], [2, 2]);
  },
);

testSemanticsPreserved(
  "an imported table may be non-empty and larger than its minimum size",
  `(import "host" "table" (table 1 funcref))
  (func (export "seven") (result i32) (i32.const 7))
  (func (export "f") (result i32) (call_indirect (result i32) (i32.const 2)))`,
  ({ start }) => {
    const table = new WebAssembly.Table({ element: "anyfunc", initial: 3 });
    table.set(2, start({ table }).seven);
    assertEqual(start({ table }).f(), 7);
  },
);

testSemanticsPreserved(
  "a function is live if only a global, a table's initializer or start uses it",
  `${MEMORY}
  (func $unused (result i32) (i32.const 0))
  (func $inGlobal (result i32) (i32.const 1)) (global (export "global") funcref (ref.func $inGlobal))
  (func $inTable (result i32) (i32.const 2)) (table (export "table") 1 funcref (ref.func $inTable))
  (func $start (i32.store (i32.const 0) (i32.const 3))) (start $start)`,
  ({ start }) => {
    const { global, table, memory } = start();
    assertEqual([global.value(), table.get(0)(), readWords(memory, 1)], [1, 2, [3]]);
  },
);

testSemanticsPreserved(
  "a memory is live if only a SIMD load uses it",
  String.raw`(memory $unused 1) (memory $used 1) (data (memory $used) (i32.const 0) "\2a")
  (func (export "f") (result i32) (i8x16.extract_lane_u 3 (v128.load8_lane $used 3 (i32.const 0) (v128.const i64x2 0 0))))`,
  ({ start }) => assertEqual(start().f(), 42),
);

testSemanticsPreserved(
  "the target of a ref.func keeps its signature",
  `(type $pair (func (param i32 i32) (result i32))) (elem declare func $second)
  (func $second (type $pair) (local.get 1))
  (global $target (mut (ref null $pair)) (ref.null $pair))
  (func (export "aim") (result funcref) (global.set $target (ref.func $second)) (global.get $target))
  (func (export "f") (result i32)
    (drop (call $second (i32.const 1) (i32.const 2)))
    (call_ref $pair (i32.const 3) (i32.const 4) (global.get $target)))`,
  ({ start }) => {
    const { aim, f } = start();
    assertTraps(f);
    assertEqual([aim()(5, 6), f()], [6, 4]);
  },
);

testSemanticsPreserved(
  "an export is renumbered when other entities are removed",
  `(table 1 funcref) (table 2 funcref) (table (export "table") 3 funcref)
  (memory 1) (memory (export "memory") 2) (global i32 (i32.const 1)) (global (export "global") i32 (i32.const 2))`,
  ({ start }) => {
    const { table, memory, global } = start();
    assertEqual([table.length, memory.buffer.byteLength >> 16, global.value], [3, 2, 2]);
  },
);

const formatZeros = (count) => String.raw`\00`.repeat(count);

testSemanticsPreserved(
  "zeros overwrite an earlier segment",
  `${MEMORY} (data (i32.const 0) "${"x".repeat(48)}") (data (i32.const 4) "${formatZeros(40)}")`,
  ({ start }) => assertEqual(readWords(start().memory, 12), [0x78787878, ...Array(10).fill(0), 0x78787878]),
);

testSemanticsPreserved(
  "zeros overwrite a segment with an imported offset",
  `(import "host" "base" (global $base i32)) ${MEMORY} (data (global.get $base) "xxxx") (data (i32.const 0) "${formatZeros(40)}")`,
  ({ start }) => assertEqual(readWords(start({ base: 8 }).memory, 10), Array(10).fill(0)),
);

testSemanticsPreserved(
  "segments, including zeros, are written to otherwise unused imports",
  `(import "host" "memory" (memory 1)) (import "host" "table" (table 1 funcref))
  (data (i32.const 0) "${formatZeros(40)}") (elem (i32.const 0) $five) (func $five (result i32) (i32.const 5))`,
  ({ start }) => {
    const [memory, table] = [
      new WebAssembly.Memory({ initial: 1 }),
      new WebAssembly.Table({ element: "anyfunc", initial: 1 }),
    ];
    new Int32Array(memory.buffer).fill(-1);
    start({ memory, table });
    assertEqual([readWords(memory, 11), table.get(0)()], [[...Array(10).fill(0), -1], 5]);
  },
);

testSemanticsPreserved(
  "segments keep their order if two imported memories or tables alias",
  `(import "host" "memory" (memory $a 1)) (import "host" "memory" (memory $b 1))
  (import "host" "table" (table $a 2 funcref)) (import "host" "table" (table $b 2 funcref))
  (data (memory $a) (i32.const 0) "aa") (data (memory $b) (i32.const 1) "bb") (data (memory $a) (i32.const 2) "cc")
  (elem (table $a) (i32.const 0) func $one) (elem (table $b) (i32.const 0) func $two $two)
  (elem (table $a) (i32.const 1) func $one)
  (func $one (result i32) (i32.const 1)) (func $two (result i32) (i32.const 2))`,
  ({ start }) => {
    const memory = new WebAssembly.Memory({ initial: 1 });
    const table = new WebAssembly.Table({ element: "anyfunc", initial: 2 });
    start({ memory, table });
    assertEqual([`${Buffer.from(memory.buffer, 0, 4)}`, table.get(0)(), table.get(1)()], ["abcc", 2, 1]);
  },
);
