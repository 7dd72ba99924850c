;; Unused results of a multi-value function are removed, in both the caller and the callee of a tail call.
;; policy: {"level": "Oz", "disable": ["inline"]}
;; applies: dead-result
(module
  (import "host" "log" (func $log (param i32)))
  (func $three (param i32) (result i32 i64 i32)
    (call $log (local.get 0))
    (i32.clz (local.get 0)) (i64.extend_i32_u (local.get 0)) (i32.ctz (local.get 0)))
  (func $forward (param i32) (result i32 i64 i32) (return_call $three (local.get 0)))
  (func (export "f") (param i32) (result i64) (local $kept i64)
    (call $forward (local.get 0)) (drop) (local.set $kept) (drop) (local.get $kept)))
