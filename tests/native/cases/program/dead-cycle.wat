;; An argument that is only passed around a call cycle is removed, but its side effects still run in order.
;; policy: {"level": "Oz", "disable": ["inline"]}
;; applies: dead-parameter dead-result
(module
  (import "host" "log" (func $log (param i32)))
  (func $noisy (param i32) (result i32) (call $log (local.get 0)) (i32.mul (local.get 0) (local.get 0)))
  (func $even (param $n i32) (param $unused i32) (result i32)
    (if (result i32) (local.get $n)
      (then (call $odd (i32.sub (local.get $n) (i32.const 1)) (i32.add (local.get $unused) (i32.const 1))))
      (else (i32.const 1))))
  (func $odd (param $n i32) (param $unused i32) (result i32)
    (if (result i32) (local.get $n)
      (then (call $even (i32.sub (local.get $n) (i32.const 1)) (call $noisy (local.get $n))))
      (else (i32.const 0))))
  (func (export "f") (param i32) (result i32)
    (call $even (i32.and (local.get 0) (i32.const 7)) (call $noisy (local.get 0)))))
