// Identical functions stay distinct wherever the host can compare them, and are merged elsewhere.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect, optimize } from "../../npm/dist/index.js";
import { assembleFields, assertEqual, instantiateWithHost, testSemanticsPreserved } from "../support/harness.mjs";

const formatFunction = (name) =>
  `(func ${name} (type $t) (local.get 0) ${"(i32.rotl (i32.mul (i32.const 77777)) (local.get 0))".repeat(4)})`;
const TYPE = "(type $t (func (param i32) (result i32)))";
const IDENTICAL_FUNCTIONS = `${formatFunction("$a")} ${formatFunction("$b")} (elem declare func $a $b)`;

function assertDistinctButEquivalent([first, second]) {
  assert.notEqual(first, second);
  assertEqual(first(5), second(5));
}

const getEntries = (table) => [table.get(0), table.get(1)];

testSemanticsPreserved(
  "identical functions stay distinct in an exported table",
  `${TYPE} ${IDENTICAL_FUNCTIONS} (table (export "t") funcref (elem $a $b))`,
  ({ start }) => assertDistinctButEquivalent(getEntries(start().t)),
);

testSemanticsPreserved(
  "identical functions stay distinct in an imported table",
  `${TYPE} (import "host" "t" (table 2 funcref)) ${IDENTICAL_FUNCTIONS} (elem (i32.const 0) $a $b)`,
  ({ start }) => {
    const t = new WebAssembly.Table({ element: "anyfunc", initial: 2 });
    start({ t });
    assertDistinctButEquivalent(getEntries(t));
  },
);

testSemanticsPreserved(
  "identical functions stay distinct in exported globals",
  `${TYPE} ${IDENTICAL_FUNCTIONS} (global (export "a") funcref (ref.func $a)) (global (export "b") funcref (ref.func $b))`,
  ({ start }) => assertDistinctButEquivalent(Object.values(start()).map(({ value }) => value)),
);

testSemanticsPreserved(
  "identical functions stay distinct when returned from a private table",
  `${TYPE} ${IDENTICAL_FUNCTIONS} (table funcref (elem $a $b)) (func (export "at") (param i32) (result funcref) (table.get (local.get 0)))`,
  ({ start }) => assertDistinctButEquivalent([0, 1].map(start().at)),
);

testSemanticsPreserved(
  "identical functions stay distinct as arguments of an import",
  `${TYPE} (import "host" "receiveFunctions" (func $receiveFunctions (param funcref funcref))) ${IDENTICAL_FUNCTIONS}
  (func (export "give") (call $receiveFunctions (ref.func $a) (ref.func $b)))`,
  ({ start }) => {
    let taken;
    start({ receiveFunctions: (...functions) => (taken = functions) }).give();
    assertDistinctButEquivalent(taken);
  },
);

testSemanticsPreserved(
  "identical functions stay distinct in an exception payload",
  `${TYPE} (tag $pair (export "pair") (param funcref funcref)) ${IDENTICAL_FUNCTIONS}
  (func (export "give") (throw $pair (ref.func $a) (ref.func $b)))`,
  ({ start }) => {
    const { give, pair } = start();
    assert.throws(give, (thrown) => !assertDistinctButEquivalent([0, 1].map((index) => thrown.getArg(pair, index))));
  },
);

const BOX = "(type $box (struct (field funcref)))";
testSemanticsPreserved(
  "identical functions stay distinct in objects that another module reads",
  `${TYPE} ${BOX} ${IDENTICAL_FUNCTIONS} (func (export "boxes") (result anyref anyref)
    (struct.new $box (ref.func $a)) (struct.new $box (ref.func $b)))`,
  async ({ start }) => {
    const opener = await assembleFields(`${BOX} (func (export "open") (param anyref) (result funcref)
      (struct.get $box 0 (ref.cast (ref $box) (local.get 0))))`);
    const { open } = instantiateWithHost(opener);
    assertDistinctButEquivalent(start().boxes().map(open));
  },
);

testSemanticsPreserved(
  "two imports with the same name are not merged",
  `(import "twice" "f" (func $first (result i32))) (import "twice" "f" (func $second (result i32)))
  (func (export "both") (result i32 i32) (call $first) (call $second))`,
  ({ module }) => {
    const supplied = [() => 3, () => 4];
    const twice = Object.defineProperty({}, "f", { get: () => supplied.shift() });
    assertEqual(new WebAssembly.Instance(module, { twice }).exports.both(), [3, 4]);
  },
);

test("identical functions in a table that only calls can read are merged", async () => {
  const input = await assembleFields(`${TYPE} ${IDENTICAL_FUNCTIONS} (table funcref (elem $a $b))
    (func (export "call") (param i32) (result i32) (call_indirect (type $t) (i32.const 5) (local.get 0)))`);
  const { bytes } = await optimize(input, { level: "Oz" });
  assertEqual((await inspect(bytes)).functions.length, 2);
  const getResults = (file) => [0, 1].map(instantiateWithHost(file).call);
  assertEqual(getResults(bytes), getResults(input));
});
