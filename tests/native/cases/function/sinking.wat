;; A value is sunk to the only path that uses it, but not into a loop.
;; policy: {"level": "Oz"}
;; applies: sink-value
(module
  (import "host" "log" (func $log (param i32)))
  (func (export "f") (param $x i32) (param $c i32) (local $once i32) (local $often i32) (local $turns i32)
    (local.set $once (i32.mul (local.get $x) (i32.const 3)))
    (local.set $often (i32.mul (local.get $x) (i32.const 5)))
    (if (local.get $c) (then (call $log (local.get $once))))
    (loop $again
      (call $log (local.get $often))
      (br_if $again (i32.lt_u (local.tee $turns (i32.add (local.get $turns) (i32.const 1))) (i32.const 3))))))
