;; A large callee is inlined where a constant argument makes most of its body unreachable.
;; policy: {"level": "Oz"}
;; applies: inline-cheap
(module
  (import "host" "log" (func $log (param i32)))
  (func $scale (export "scale") (param $x i32) (param $mode i32) (result i32)
    (if (i32.eqz (local.get $mode)) (then (return (i32.add (local.get $x) (i32.const 1)))))
    (call $log (i32.mul (local.get $x) (local.get $mode)))
    (call $log (i32.sub (local.get $x) (local.get $mode)))
    (i32.rotl (local.get $x) (local.get $mode)))
  (func (export "f") (param i32) (result i32)
    (call $scale (call $scale (local.get 0) (i32.const 0)) (i32.const 3))))
