;; Loads are forwarded across stores that cannot alias them, but not across calls.
;; policy: {"level": "Oz"}
;; applies: forward-store redundant-write overwritten
(module
  (import "host" "log" (func $log (param i32)))
  (memory (export "memory") 1 1)
  (func (export "f") (param $p i32) (param $v i32) (result i32)
    (local.set $p (i32.and (local.get $p) (i32.const 252)))
    (i32.store (local.get $p) (i32.const 1))
    (i32.store (local.get $p) (local.get $v))
    (i32.store offset=4 (local.get $p) (i32.const 2))
    (i32.store offset=4 (local.get $p) (i32.const 2))
    (call $log (i32.load (local.get $p)))
    (i32.load (local.get $p))))
