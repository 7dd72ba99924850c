;; A tail call is not outlined, so a million tail calls run in constant stack space.
;; policy: {"level": "Oz", "outline": "all"}
;; only: outline
;; applies: repeated-run
(module
  (func $f0 (param i32 i32) (result i32)
    (if (i32.eqz (local.get 0)) (then (return (local.get 1))))
    (return_call $f1 (i32.sub (local.get 0) (i32.const 1)) (i32.xor
      (i32.mul (i32.rotl (i32.xor
        (i32.mul (i32.rotl (local.get 1) (i32.const 0x1234567)) (i32.const 0x7654321))
        (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd)))))
  (func $f1 (param i32 i32) (result i32)
    (if (i32.eqz (local.get 0)) (then (return (local.get 1))))
    (return_call $f2 (i32.sub (local.get 0) (i32.const 1)) (i32.xor
      (i32.mul (i32.rotl (i32.xor
        (i32.mul (i32.rotl (local.get 1) (i32.const 0x1234567)) (i32.const 0x7654321))
        (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd)))))
  (func $f2 (param i32 i32) (result i32)
    (if (i32.eqz (local.get 0)) (then (return (local.get 1))))
    (return_call $f0 (i32.sub (local.get 0) (i32.const 1)) (i32.xor
      (i32.mul (i32.rotl (i32.xor
        (i32.mul (i32.rotl (local.get 1) (i32.const 0x1234567)) (i32.const 0x7654321))
        (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd)))))
  (func (export "run") (result i32) (call $f0 (i32.const 1000000) (i32.const 1))))
