;; A `try` is removed if its callee cannot throw, and preserved around a call to an import.
;; policy: {"level": "Oz", "disable": ["inline"]}
;; applies: nothing-throws
(module
  (import "host" "throw" (func $throw (param i32)))
  (memory (export "memory") 1 1)
  (func $quiet (param i32) (i32.store (i32.const 0) (local.get 0)))
  (func (export "f") (param i32) (result i32)
    (block $caught
      (try_table (catch_all $caught) (call $quiet (local.get 0)))
      (try_table (catch_all $caught) (call $throw (local.get 0)))
      (return (i32.const 0)))
    (i32.const 1)))
