import assert from "node:assert/strict";
import { assertEqual, assertTraps, LOG, testSemanticsPreserved, throwHostError } from "../support/harness.mjs";

const FAIL = '(import "host" "throwError" (func $throwError))';

/** For each encoding, formats code that runs `body` and, if that throws, `handler`. */
const ENCODINGS = {
  try_table: (body, handler) =>
    `(block $done (block $caught (try_table (catch_all $caught) ${body}) (br $done)) ${handler})`,
  try: (body, handler) => `try ${body} catch_all ${handler} end`,
};

for (const [name, formatTry] of Object.entries(ENCODINGS)) {
  testSemanticsPreserved(
    `${name}: a call through a reference or a table may throw`,
    `(type $action (func)) ${FAIL} (table funcref (elem $throwError))
    (func (export "reference") (result i32)
      ${formatTry("(call_ref $action (ref.func $throwError))", "(return (i32.const 1))")} (i32.const 0))
    (func (export "table") (result i32)
      ${formatTry("(call_indirect (type $action) (i32.const 0))", "(return (i32.const 1))")} (i32.const 0))`,
    ({ start }) => {
      for (const f of Object.values(start({ throwError: throwHostError }))) assertEqual(f(), 1);
    },
  );

  testSemanticsPreserved(
    `${name}: a call in a try is not merged with an identical one outside`,
    `${LOG} ${FAIL}
    (func (export "f") (param $protected i32)
      (if (local.get $protected)
        (then ${formatTry("(call $log (i32.const 1)) (call $throwError)", "(call $log (i32.const 2))")})
        (else (call $log (i32.const 1)) (call $throwError))))`,
    ({ start, log }) => {
      const { f } = start({ throwError: throwHostError });
      f(1);
      assert.throws(() => f(0), /from the host/);
      assertEqual(log, [1, 2, 1]);
    },
  );

  testSemanticsPreserved(
    `${name}: a handler observes the writes that precede the throw`,
    `(import "host" "enterStage" (func $enterStage (param i32)))
    (global $stage (mut i32) (i32.const 0))
    (func (export "f") (result i32) (local $stage i32)
      ${formatTry(
        [1, 2, 3]
          .map(
            (stage) =>
              `(local.set $stage (i32.const ${stage})) (global.set $stage (i32.const ${stage}0)) (call $enterStage (i32.const ${stage}))`,
          )
          .join("\n"),
        "(return (i32.add (global.get $stage) (local.get $stage)))",
      )}
      (i32.const 0))`,
    ({ start }) => {
      for (const stage of [1, 2, 3])
        assertEqual(start({ enterStage: (current) => current === stage && throwHostError() }).f(), stage * 11);
    },
  );

  testSemanticsPreserved(
    `${name}: a trap is not caught`,
    `(func $trap (unreachable)) (func (export "f") ${formatTry("(call $trap)", "")})`,
    ({ start }) => assertTraps(start().f),
  );

  testSemanticsPreserved(
    `${name}: a tail call leaves the handlers of its own function, and not its caller's`,
    `${LOG} ${FAIL}
    (func $thrower (call $throwError))
    (func $leaver ${formatTry("(return_call $thrower)", "(call $log (i32.const 1))")})
    (func (export "f") ${formatTry("(call $leaver)", "(call $log (i32.const 2))")} (call $log (i32.const 3)))`,
    ({ start, log }) => {
      start({ throwError: throwHostError }).f();
      assertEqual(log, [2, 3]);
    },
  );
}

testSemanticsPreserved(
  "delegate and rethrow keep their targets through inlining",
  `${LOG} (tag $outer (param i32)) (tag $inner (param i32))
  (func $delegates (param i32)
    try
      try (throw $outer (local.get 0)) delegate 1
    catch_all (call $log (i32.const -1)) end)
  (func $rethrows (param i32)
    try $first (call $delegates (local.get 0))
    catch $outer (call $log)
      try $second (throw $inner (i32.const 9))
      catch $inner (drop) (if (local.get 0) (then (rethrow $first))) (rethrow $second) end
    end)
  (func (export "f") (param i32) (result i32)
    try (result i32) (block (call $rethrows (local.get 0))) (i32.const 0)
    catch $outer (i32.add (i32.const 100))
    catch $inner (i32.add (i32.const 200)) end)`,
  ({ start, log }) => {
    const { f } = start();
    assertEqual([f(1), f(0), log], [101, 209, [1, 0]]);
  },
);

testSemanticsPreserved(
  "tags of the same type stay distinct, and two imports of one tag alias",
  `(import "host" "tag" (tag $one)) (import "host" "tag" (tag $same)) (tag $own) (tag $twin)
  (func (export "imported") (result i32) (block (try_table (catch $same 0) (throw $one))) (i32.const 1))
  (func (export "defined") (block (try_table (catch $twin 0) (throw $own))))`,
  ({ start }) => {
    const { imported, defined } = start({ tag: new WebAssembly.Tag({ parameters: [] }) });
    assertEqual(imported(), 1);
    assert.throws(defined, WebAssembly.Exception);
  },
);

const CALL_DEPTH = 1_000_000;
const formatCountdown = (name, call, result = "") =>
  `(func $${name} (param $left i32) (result i32)
    (if (i32.eqz (local.get $left)) (then (return (i32.const ${result || 1}))))
    (i32.sub (local.get $left) (i32.const 1)) ${call})`;

testSemanticsPreserved(
  "tail calls use constant stack space after inlining and merging",
  `(type $step (func (param i32) (result i32))) (table funcref (elem $viaTable)) (elem declare func $viaReference)
  ${formatCountdown("even", "(return_call $odd)", 10)} ${formatCountdown("odd", "(return_call $forward)", 11)}
  (func $forward (param i32) (result i32) (return_call $even (local.get 0)))
  ${formatCountdown("viaTable", "(return_call_indirect (type $step) (i32.const 0))")}
  ${formatCountdown("viaReference", "(return_call_ref $step (ref.func $viaReference))")}
  ${formatCountdown("twin", "(return_call $otherTwin)")} ${formatCountdown("otherTwin", "(return_call $twin)")}
  (export "even" (func $even)) (export "viaTable" (func $viaTable)) (export "viaReference" (func $viaReference))
  (export "twin" (func $twin)) (export "otherTwin" (func $otherTwin))`,
  ({ start }) =>
    assertEqual(
      Object.values(start()).map((f) => f(CALL_DEPTH + 1)),
      [11, 1, 1, 1, 1],
    ),
);

testSemanticsPreserved(
  "two functions that tail-call each other both keep their result if either result is used",
  `${LOG}
  ${formatCountdown("ignored", "(return_call $used)", 5)} ${formatCountdown("used", "(return_call $ignored)", 6)}
  (func (export "f") (param i32) (drop (call $ignored (local.get 0))) (call $log (call $used (local.get 0))))`,
  ({ start, log }) => {
    start().f(CALL_DEPTH + 1);
    assertEqual(log, [5]);
  },
);
