// Tests that an error in WAT is reported at its line and column. The playground uses the same code.
import assert from "node:assert/strict";
import { test } from "node:test";
import { createWorkspace } from "./support.mjs";

/** Valid fields with every encoding that precedes an invalid entry. The constants contain the byte of `end`. */
const imports = `(import "m" "f" (func $imported)) (import "m" "t" (table 1 11 funcref)) (import "m" "g" (global $g i32))
  (memory (import "m" "m") 1 11) (tag (import "m" "e") (param i32))
  (import "m" (item "a" (func)) (item "b" (global (mut (ref null eq))))) (import "m" (item "c") (item "d") (func))`;
const definitions = `(rec (type $s (sub (struct (field i8 (mut (ref null $s)))))) (type $a (array (mut i32))))
  (type (sub final $s (struct (field i8 (mut (ref null $s)))))) (type $f (func (param i32 (ref $s)) (result f32)))
  (func $nop (export "nop") (export "nop2")) (tag (param i64))
  (table $t funcref (elem $nop $nop)) (table 11 (ref func) (ref.func $nop))
  (memory $m (data "\\0b(;")) (memory i64 1 11 (pagesize 1))
  (global (export "g") i64 (i64.add (i64.const 11) (i64.const -1000))) (global f32 (f32.const 0x1.16161p-105))
  (global f64 (f64.const 0x0.000000000000bp-1022)) (global v128 (v128.const i32x4 11 11 11 11))
  (global anyref (array.new_fixed $a 2 (global.get $g) (i32.const 11))) (global anyref (struct.new_default $s))
  (global externref (extern.convert_any (ref.i31 (i32.const 11))))
  (elem (i32.const 0) $nop) (elem declare func $nop) (elem funcref (ref.null func) (ref.func $nop))
  (elem (table $t) (i32.const 0) funcref (ref.null func)) (elem (i32.const 0) funcref (ref.null func))
  (data (i32.const 11) "\\"") (data "") (data (memory $m) (i32.const 0) "a")`;

const afterFields = (field) => `(module ${imports}\n${definitions}\n  ${field}\n(global i32 (i32.const 0)))`;

/** `^` marks the expected location, and is removed from the file. */
const sources = {
  import: `(module ${imports}\n ^(import "m" "x" (memory 2 1)) (import "m" "y" (func)))`,
  "inline-import": `(module ${imports}\n (table ^(import "m" "x") 2 1 funcref))`,
  type: afterFields("^(type (sub $f (func))) (type (func))"),
  "unsupported-type": afterFields("^(type (cont $f))"),
  "type-in-group": afterFields("(rec (type (struct)) ^(type (sub $s (struct))) (type (struct)))"),
  "inline-type": afterFields("(func (param ^(ref 99)))"),
  "function-type": afterFields("^(func (type $s)) (func)"),
  table: afterFields("^(table 1 (ref func)) (table 1 funcref)"),
  memory: afterFields("^(memory 2 1) (memory 1)"),
  tag: afterFields("^(tag (result i32)) (tag)"),
  global: afterFields("^(global i32 (f32.const 1))"),
  "unsupported-global": afterFields("^(global contref (ref.null cont))"),
  export: afterFields('^(export "x" (func 99)) (export "y" (func 0))'),
  "inline-export": afterFields('(func (export "x") ^(export "g"))'),
  start: afterFields("(func $main (param i32)) ^(start $main)"),
  "second-start": afterFields("(start $nop) ^(start $nop)"),
  elem: afterFields("^(elem (i64.const 0) $nop) (elem func)"),
  "inline-elem": afterFields("(table funcref ^(elem 99))"),
  data: afterFields('^(data (i64.const 0) "a") (data "")'),
  instruction: afterFields("(func nop ^i32.add)"),
  "nested-comments": `(module (; (; (func) ;) (func) " ;)\n (func (; (; ;) nop nop ;) nop\n ^i32.add nop nop))`,
  "comment-before-keyword": "(module (func) ( ;; (;\n func ((;;)nop) ^(i32.add)))",
  "without-module": "(memory 1)\n^(memory 2 1)",
  component: `(component (core module (import "m") (export "f" (func))) (core module (func))
    (component (core module $a (import "m" "f" (func)) (func) (func ^i32.add))))`,
  "component-field": "(component (core module) (core module (memory 1) ^(memory 2 1)))",
  "wide-characters": "(module\r(; é漢字😀 ;)\t(^unknown))",
};

test("an error is located at its instruction or field, in every section", () => {
  const entries = Object.entries(sources).map(([name, source]) => [`${name}.wat`, source]);
  const { runCommand } = createWorkspace(
    Object.fromEntries(entries.map(([name, source]) => [name, source.replace("^", "")])),
  );
  const { stderr } = runCommand(`${entries.map(([name]) => name).join(" ")} --out-dir out`, 1);
  const expected = entries.map(([name, source]) => {
    const lines = source.slice(0, source.indexOf("^")).split(/[\r\n]/);
    return `${name}:${lines.length}:${lines.at(-1).length + 1}`;
  });
  assert.deepEqual(stderr.match(/(?<=^whittle: )\S+(?=: )/gm).toSorted(), expected.toSorted(), stderr);
});
