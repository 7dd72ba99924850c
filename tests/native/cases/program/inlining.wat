;; A cheap callee and a single-caller callee are inlined. The inlined local is zeroed on each iteration.
;; policy: {"level": "Oz"}
;; applies: inline-cheap inline-only-call
(module
  (import "host" "log" (func $log (param i32)))
  (func $double (param i32) (result i32) (i32.shl (local.get 0) (i32.const 1)))
  (func $once (param $x i32) (local $seen i32)
    (if (i32.and (local.get $x) (i32.const 1)) (then (call $log (local.get $x)) (local.set $seen (local.get $x))))
    (call $log (call $double (local.get $seen))))
  (func (export "f") (param $x i32) (local $turns i32)
    (loop $again
      (call $once (i32.add (call $double (local.get $x)) (local.get $turns)))
      (br_if $again (i32.lt_u (local.tee $turns (i32.add (local.get $turns) (i32.const 1))) (i32.const 3))))))
