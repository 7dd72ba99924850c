;; Branches that assign the same constant share one write, and an initial zero needs no write.
;; policy: {"level": "Oz"}
;; applies: shared-write initial-zero
(module
  (import "host" "log" (func $log (param i32)))
  (memory (export "memory") 1 1)
  (func (export "f") (param $x i32) (param $y i32) (local $code i32) (local $count i32)
    (block $out
      (local.set $code (i32.const 1000))
      (br_if $out (i32.load8_u (i32.const 1)))
      (call $log (local.get $x))
      (local.set $code (i32.const 1000))
      (local.set $count (i32.const 0))
      (br_if $out (local.get $y))
      (local.set $code (i32.load8_u (i32.const 2)))
      (local.set $count (i32.load8_u (i32.const 3))))
    (call $log (i32.const 0))
    (call $log (i32.mul (local.get $code) (local.get $code)))
    (call $log (i32.mul (local.get $count) (local.get $count)))))
