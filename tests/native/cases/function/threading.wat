;; Jump threading removes a flag that is used only as a branch condition.
;; policy: {"level": "Oz"}
;; applies: known-outcome
(module
  (import "host" "log" (func $log (param i32)))
  (func (export "f") (param $x i32) (local $failed i32)
    (block $checked
      (if (local.get $x) (then (call $log (i32.const 1)) (local.set $failed (i32.const 1)) (br $checked)))
      (call $log (local.get $x))
      (call $log (i32.const 2)))
    (if (local.get $failed) (then (call $log (i32.const 3))))
    (call $log (i32.const 4))))
