;; Identical call cycles are merged. A third cycle, which differs only at call depth 2, is not.
;; passes: merge-identical
;; applies: identical-function
(module
  (import "host" "log" (func $log (param i32)))
  (func $a1 (param i32) (if (local.get 0) (then (call $b1 (i32.sub (local.get 0) (i32.const 1))))))
  (func $a2 (param i32) (if (local.get 0) (then (call $b2 (i32.sub (local.get 0) (i32.const 1))))))
  (func $a3 (param i32) (if (local.get 0) (then (call $b3 (i32.sub (local.get 0) (i32.const 1))))))
  (func $b1 (param i32) (call $log (local.get 0)) (call $a1 (local.get 0)))
  (func $b2 (param i32) (call $log (local.get 0)) (call $a2 (local.get 0)))
  (func $b3 (param i32) (call $negated (local.get 0)) (call $a3 (local.get 0)))
  (func $negated (param i32) (call $log (i32.sub (i32.const 0) (local.get 0))))
  (func (export "run") (call $a1 (i32.const 2)) (call $a2 (i32.const 2)) (call $a3 (i32.const 2))))
