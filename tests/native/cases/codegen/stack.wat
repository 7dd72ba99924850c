;; A value remains on the operand stack across statements and constructs, and needs no local.
;; policy: {"level": "Oz"}
;; applies: block-result
(module
  (import "host" "log" (func $log (param i32)))
  (memory (export "memory") 1 1)
  (func (export "f") (param $p i32) (param $c i32) (local $saved i32) (local $chosen i32)
    (local.set $saved (i32.load8_u (i32.const 7)))
    (if (local.get $c)
      (then (call $log (i32.const 1)) (local.set $chosen (i32.const 10)))
      (else (local.set $chosen (i32.load8_u (i32.const 9)))))
    (i32.store (i32.const 16) (i32.sub (local.get $saved) (local.get $chosen)))))
