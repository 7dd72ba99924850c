;; An indirect call through an immutable table becomes a direct call.
;; policy: {"level": "Oz", "disable": ["inline"]}
;; applies: direct-call
(module
  (import "host" "log" (func $log (param i32)))
  (table 2 funcref)
  (elem (i32.const 1) $target)
  (func $target (param i32) (call $log (local.get 0)))
  (func (export "f") (param i32) (call_indirect (param i32) (local.get 0) (i32.const 1)))
  (func (export "empty-slot") (param i32) (call_indirect (param i32) (local.get 0) (i32.const 0))))
