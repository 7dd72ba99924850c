;; The common prefix of both arms is hoisted, and their common suffix is merged.
;; policy: {"level": "Oz"}
;; applies: common-head common-tail
(module
  (import "host" "log" (func $log (param i32)))
  (memory (export "memory") 1 1)
  (func (export "f") (param $c i32) (param $v i32)
    (if (local.get $c)
      (then
        (i32.store (i32.const 4) (local.get $v))
        (call $log (i32.const 1))
        (i32.store (i32.const 8) (i32.mul (i32.load (i32.const 12)) (i32.const 1000))))
      (else
        (i32.store (i32.const 4) (local.get $v))
        (i32.store8 (i32.const 0) (local.get $v))
        (i32.store (i32.const 8) (i32.mul (i32.load (i32.const 12)) (i32.const 1000)))))))
