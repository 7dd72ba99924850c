;; A value is reused only if that is smaller than rematerializing it.
;; policy: {"level": "Oz"}
;; applies: reuse-value recompute
(module
  (import "host" "log" (func $log (param i32)))
  (func (export "f") (param $x i32)
    (call $log (i32.clz (local.get $x)))
    (call $log (i32.mul (local.get $x) (i32.const 100000)))
    (call $log (i32.clz (local.get $x)))
    (call $log (i32.mul (local.get $x) (i32.const 100000)))))
