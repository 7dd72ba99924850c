;; A flag is constant if it is modified only on a path that its initial value makes unreachable.
;; policy: {"level": "Oz"}
;; applies: unchanging-local
(module
  (import "host" "log" (func $log (param i32)))
  (func (export "f") (local $flag i32) (local $turns i32)
    (loop $again
      (if (local.get $flag) (then (call $log (i32.const -1)) (local.set $flag (i32.const 2))))
      (call $log (local.get $turns))
      (br_if $again (i32.lt_u (local.tee $turns (i32.add (local.get $turns) (i32.const 1))) (i32.const 3))))))
