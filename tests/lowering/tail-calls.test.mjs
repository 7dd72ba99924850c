// Tests tail calls that are preserved while the signatures around them are lowered.
import { test } from "node:test";
import { translate } from "../../npm/dist/index.js";
import { WebAssembly as runtime } from "../../npm/dist/runtime.js";
import { assembleFields, assertEqual, instantiateWithHost } from "../support/harness.mjs";
import { testLowering } from "./support.mjs";

const DEPTH = 1_000_000;
const STEP_TYPE = "(type $step (func (param i32 v128) (result i32)))";

/** `run(n)` counts to `n` in a vector, with a tail call for each step. `makeCall` is given the operands. */
const formatVectorCounter = (makeCall) => `
  (func $step (type $step)
    (if (i32.eqz (local.get 0)) (then (return (i32x4.extract_lane 0 (local.get 1)))))
    ${makeCall("(i32.sub (local.get 0) (i32.const 1)) (i32x4.add (local.get 1) (v128.const i32x4 1 1 1 1))")})
  (func (export "run") (param i32) (result i32) (call $step (local.get 0) (v128.const i32x4 0 0 0 0)))`;

const formatSlotZeroCall = (operands) => `(return_call_indirect (type $step) ${operands} (i32.const 0))`;
const THROUGH_TABLE = `${STEP_TYPE} (table (export "table") funcref (elem $step)) ${formatVectorCounter(formatSlotZeroCall)}`;
const THROUGH_REFERENCE = `${STEP_TYPE} (global $next (export "next") (mut (ref $step)) (ref.func $step))
  ${formatVectorCounter((operands) => `(return_call_ref $step ${operands} (global.get $next))`)}`;

for (const [route, fields] of Object.entries({ table: THROUGH_TABLE, reference: THROUGH_REFERENCE }))
  testLowering(
    `the thunk for a vector signature adds no frame to a tail call through a ${route}`,
    ["simd"],
    fields,
    ({ start }) => assertEqual(start().run(DEPTH), DEPTH),
    { remains: true },
  );

test("a translation uses constant stack space in tail calls with a vector", async () => {
  const { code } = await translate(await assembleFields(THROUGH_TABLE));
  const { default: translation } = await import(`data:text/javascript,${encodeURIComponent(code)}`);
  assertEqual(new runtime.Instance(new runtime.Module(translation)).exports.run(DEPTH), DEPTH);
});

const RELAY = await assembleFields(`${STEP_TYPE} (table (export "table") 1 funcref)
  (func (export "relay") (type $step) ${formatSlotZeroCall("(local.get 0) (local.get 1)")})`);
const IMPORT_CALLS = {
  directly: formatVectorCounter((operands) => `(return_call $relay ${operands})`),
  "through a private table": `(table funcref (elem $relay)) ${formatVectorCounter(formatSlotZeroCall)}`,
};

for (const [route, fields] of Object.entries(IMPORT_CALLS))
  testLowering(
    `a cycle of tail calls through an import that is called ${route} uses constant stack space`,
    ["simd"],
    `${STEP_TYPE} (import "host" "relay" (func $relay (type $step))) ${fields} (export "step" (func $step))`,
    ({ start }) => {
      const { relay, table } = instantiateWithHost(RELAY);
      const { run, step } = start({ relay });
      table.set(0, step);
      assertEqual(run(DEPTH), DEPTH);
    },
    { remains: true },
  );

const formatUpcastingTailCall = (outerType) => `
  (type $constant (func (result i32))) (elem declare func $seven) (func $seven (type $constant) (i32.const 7))
  (func $inner (result i32 (ref $constant)) (i32.const 1) (ref.func $seven))
  (func $outer (result i32 ${outerType}) (return_call $inner))
  (func (export "run") (result i32) (call $outer) (ref.is_null) (i32.add))`;

testLowering(
  "a result that a tail call upcasts reaches the caller",
  ["multi-value"],
  formatUpcastingTailCall("funcref"),
  ({ start }) => assertEqual(start().run(), 1),
  { remains: true },
);

testLowering(
  "a result that a tail call only makes nullable is lowered",
  ["multi-value"],
  formatUpcastingTailCall("(ref null $constant)"),
  ({ start }) => assertEqual(start().run(), 1),
);
