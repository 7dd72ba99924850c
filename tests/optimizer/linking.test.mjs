// Tests behaviour that is observable at link time: dependencies, run-time types of imports, and failed instantiation.
import { mkdtempDisposableSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { optimize } from "../../npm/dist/index.js";
import {
  assembleFields,
  assertEqual,
  assertTraps,
  forEachOutput,
  instantiateWithHost,
  testSemanticsPreserved,
} from "../support/harness.mjs";

const listImports = (module) => WebAssembly.Module.imports(module).map((entry) => `${entry.module}.${entry.name}`);

test("a dependency whose imports are all unused is still evaluated under ESM integration, in order", async () => {
  const input = await assembleFields(`
    (import "./first.mjs" "unused" (func))
    (import "./second.mjs" "unused" (func))
    (import "./read.mjs" "read" (func $read (result i32)))
    (import "./first.mjs" "used" (func $used))
    (func (export "get") (result i32) (call $used) (call $read))`);
  await forEachOutput(input, async (bytes) => {
    using directory = mkdtempDisposableSync(join(tmpdir(), "whittle-"));
    const files = {
      "first.mjs": "globalThis.digits = 1; export function unused() {} export function used() {}",
      "second.mjs": "globalThis.digits = globalThis.digits * 10 + 2; export function unused() {}",
      "read.mjs": "const digits = globalThis.digits * 10 + 3; export const read = () => digits;",
      "main.wasm": bytes,
    };
    for (const [name, contents] of Object.entries(files)) writeFileSync(join(directory.path, name), contents);
    assertEqual((await import(pathToFileURL(join(directory.path, "main.wasm")))).get(), 123);
  });
});

test("only the cheapest import of an unused dependency is preserved", async () => {
  const input = await assembleFields(`
    (import "a" "long name" (func)) (import "a" "v" (func (param v128))) (import "a" "short" (global i32))
    (import "b" "unused" (func)) (import "b" "used" (func $used)) (export "f" (func $used))`);
  const { bytes } = await optimize(input, { level: "Oz" });
  assertEqual(listImports(new WebAssembly.Module(bytes)), ["a.short", "b.used"]);
});

const SUBTYPES = "(type $base (sub (func (result i32)))) (type $derived (sub $base (func (result i32))))";
const { derived } = instantiateWithHost(
  await assembleFields(`${SUBTYPES} (func (export "derived") (type $derived) (i32.const 7))`),
);
const IMPORT_AS_BASE = `${SUBTYPES} (import "host" "derived" (func $import (type $base)))`;

for (const closedWorld of [false, true]) {
  testSemanticsPreserved(
    `an imported function passes a test for a subtype of its declared type, with closedWorld ${closedWorld}`,
    `${IMPORT_AS_BASE} (elem declare func $import)
     (func (export "test") (result i32) (ref.test (ref $derived) (ref.func $import)))
     (func (export "call") (result i32) (call_ref $derived (ref.cast (ref $derived) (ref.func $import))))`,
    ({ start }) => assertEqual([start({ derived }).test(), start({ derived }).call()], [1, 7]),
    { closedWorld },
  );

  // V8 checks the declared type here, and traps. tests/hosts/fuzz.test.mjs runs such calls in Firefox.
  testSemanticsPreserved(
    `an imported function stays in a table that is called at a subtype, with closedWorld ${closedWorld}`,
    `${IMPORT_AS_BASE} (import "host" "used" (func $used))
     (table funcref (elem $import $uncalled)) (func $uncalled (param f64))
     (func (export "run") (param i32) (result i32) (call $used) (call_indirect (type $derived) (local.get 0)))`,
    ({ module }) => assertEqual(listImports(module), ["host.derived", "host.used"]),
    { closedWorld },
  );
}

const FAILURES = {
  "an element segment of another table": "(elem (table $public) (i32.const 5) func $entry)",
  "an element segment at an imported offset": "(elem (table $public) (global.get $five) func $entry)",
  "an element segment of the same table": "(elem (table $private) (i32.const 1) func $seven $seven)",
  "an element's allocation": `(type $bytes (array i64)) (table $objects (export "objects") 1 anyref)
    (elem (table $objects) (i32.const 0) anyref (array.new_default $bytes (i32.const -1)))`,
};

for (const [cause, segment] of Object.entries(FAILURES)) {
  testSemanticsPreserved(
    `a function that escapes an instantiation sees only the segments before ${cause} that traps`,
    `(import "host" "table" (table $public 2 funcref)) (import "host" "five" (global $five i32))
     (table $private 2 funcref)
     (elem (table $public) (i32.const 0) func $early $entry)
     (elem (table $private) (i32.const 0) func $seven)
     ${segment}
     (elem (table $private) (i32.const 0) func $eight $eight)
     (func $seven (result i32) (i32.const 7)) (func $eight (result i32) (i32.const 8))
     (func $early (result i32) (call_indirect $private (result i32) (i32.const 0)))
     (func $entry (result i32) (call_indirect $private (result i32) (i32.const 1)))`,
    ({ start }) => {
      const table = new WebAssembly.Table({ element: "anyfunc", initial: 2 });
      assertTraps(() => start({ table, five: 5 }));
      assertEqual(table.get(0)(), 7);
      assertTraps(table.get(1));
    },
  );
}
