;; A branch between cheap values becomes a `select`, but a load is not speculated.
;; policy: {"level": "Oz"}
;; applies: branch-to-select
(module
  (memory (export "memory") 1 1)
  (func (export "cheap") (param $x i32) (param $c i32) (result i32)
    (if (result i32) (local.get $c) (then (i32.mul (local.get $x) (i32.const 3))) (else (i32.const 7))))
  (func (export "may-trap") (param $x i32) (param $c i32) (result i32)
    (if (result i32) (local.get $c) (then (i32.load (local.get $x))) (else (i32.const 7)))))
