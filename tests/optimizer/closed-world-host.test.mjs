// Tests the host's permitted uses of function references under closedWorld.
import assert from "node:assert/strict";
import { test } from "node:test";
import { importInstalled } from "../support/installed.mjs";
import { assembleWat, instantiateExports } from "../support/modules.mjs";

const { optimize } = await importInstalled("wasm-whittle");

/**
 * dart2wasm's callbacks: JavaScript receives a trampoline as a function reference, and calls it with an opaque closure.
 * The trampoline has an unused parameter, a private type, and a direct call with a constant argument.
 */
const createCallbackModule = ({ functionType, closureType, toHost, fromHost, parameterType = closureType }) =>
  assembleWat(`(module
    (rec
      (type $body (func (param (ref $closure) i32) (result i32)))
      (type $closure (struct (field i32) (field (ref $body)) (field (mut i32)))))
    (import "host" "wrapCallback" (func $wrapCallback (param ${functionType} ${closureType})))
    (elem declare func $trampoline $add $multiply)
    (func $add (type $body)
      (struct.set $closure 2 (local.get 0) (i32.add (struct.get $closure 2 (local.get 0)) (local.get 1)))
      (struct.get $closure 2 (local.get 0)))
    (func $multiply (type $body) (i32.mul (struct.get $closure 2 (local.get 0)) (local.get 1)))
    (@binaryen.js.called)
    (func $trampoline (param $opaque ${parameterType}) (param $argumentCount i32) (param $value i32) (result i32)
      (local $closure (ref $closure))
      (local.set $closure (ref.cast (ref $closure) (local.get $opaque) ${fromHost}))
      (call_ref $body (local.get $closure) (local.get $value) (struct.get $closure 1 (local.get $closure))))
    (func $create (param (ref $body) i32) (result ${parameterType})
      (struct.new $closure (i32.const 7) (local.get 0) (local.get 1)) ${toHost})
    (func (export "main") (result i32)
      (call $wrapCallback (ref.func $trampoline) (call $create (ref.func $add) (i32.const 10)))
      (call $wrapCallback (ref.func $trampoline) (call $create (ref.func $multiply) (i32.const 6)))
      (call $trampoline (call $create (ref.func $add) (i32.const 1)) (i32.const 1) (i32.const 2))))`);

function runCallbacks(bytes) {
  const callbacks = [];
  const registerCallback = (trampoline, closure) => callbacks.push((value) => trampoline(closure, 1, value));
  const result = instantiateExports(bytes, { host: { wrapCallback: registerCallback } }).main();
  const [add, multiply] = callbacks;
  return [result, add(5), add(20), multiply(7)];
}

for (const variant of [
  { functionType: "funcref", closureType: "anyref", parameterType: "(ref $closure)", toHost: "", fromHost: "" },
  { functionType: "funcref", closureType: "anyref", toHost: "", fromHost: "" },
  {
    functionType: "(ref func)",
    closureType: "externref",
    toHost: "extern.convert_any",
    fromHost: "any.convert_extern",
  },
])
  test(`the host can call a ${variant.functionType} whose closure parameter is ${variant.parameterType ?? variant.closureType}`, async () => {
    const input = await createCallbackModule(variant);
    assert.deepEqual(runCallbacks(input), [3, 15, 35, 42]);
    for (const level of ["O2", "O3", "Os", "Oz"])
      for (const trapsNeverHappen of [false, true]) {
        const { bytes } = await optimize(input, {
          level,
          closedWorld: true,
          trapsNeverHappen,
          disable: ["size-guard"],
        });
        assert.deepEqual(runCallbacks(bytes), [3, 15, 35, 42], level);
      }
  });
