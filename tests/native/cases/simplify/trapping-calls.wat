;; A call through a null slot or with a mismatched type traps. A slot that `table.grow` adds may contain a function.
;; applies: certain-trap
(module
  (table 2 3 funcref)
  (elem (i32.const 1) $seven)
  (func $seven (result i32) (i32.const 7))
  (func (export "empty") (result i32) (call_indirect (result i32) (i32.const 0)))
  (func (export "mistyped") (result i64) (call_indirect (result i64) (i32.const 1)))
  (func (export "grown") (result i32)
    (drop (table.grow (ref.func $seven) (i32.const 1)))
    (call_indirect (result i32) (i32.const 2))))
