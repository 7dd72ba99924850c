;; Constant arguments propagate into a callee, and a returned argument propagates to the caller.
;; policy: {"level": "Oz", "disable": ["inline"]}
;; applies: constant-argument known-return
(module
  (import "host" "log" (func $log (param i32)))
  (func $report (param $value i32) (param $verbose i32) (result i32)
    (if (local.get $verbose) (then (call $log (i32.const -1))))
    (call $log (local.get $value))
    (local.get $value))
  (func (export "f") (param i32) (result i32)
    (drop (call $report (i32.const 5) (i32.const 0)))
    (call $report (local.get 0) (i32.const 0))))
