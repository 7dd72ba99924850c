;; A null in a later segment overwrites an earlier table entry.
;; passes: pack-elements
;; applies: repack-elements
(module
  (table (export "table") 6 funcref)
  (elem (i32.const 2) $b $a $b)
  (elem (i32.const 0) funcref (ref.null func) (ref.func $a))
  (elem (i32.const 4) funcref (ref.null func))
  (func $a (result i32) (i32.const 1))
  (func $b (param i32) (result i32) (i32.const 2)))
