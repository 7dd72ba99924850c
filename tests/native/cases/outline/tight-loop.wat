;; Outlining a short sequence would save bytes, but the call overhead could equal the cost of the sequence.
;; policy: {"level": "Oz"}
;; only: outline
;; avoids: repeated-run
(module
  (func (export "f0") (result i32) (local i32 i32)
    (loop $again
      (local.set 1 (i32.mul (i32.rotl (local.get 1) (i32.const 0x1234567)) (i32.const 0x7654321)))
      (local.set 1 (i32.add (local.get 1) (i32.const 1)))
      (br_if $again (i32.lt_u (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 9))))
    (local.get 1))
  (func (export "f1") (result i32) (local i32 i32)
    (loop $again
      (local.set 1 (i32.mul (i32.rotl (local.get 1) (i32.const 0x1234567)) (i32.const 0x7654321)))
      (local.set 1 (i32.sub (local.get 1) (i32.const 1)))
      (br_if $again (i32.lt_u (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 9))))
    (local.get 1))
  (func (export "f2") (result i32) (local i32 i32)
    (loop $again
      (local.set 1 (i32.mul (i32.rotl (local.get 1) (i32.const 0x1234567)) (i32.const 0x7654321)))
      (local.set 1 (i32.xor (local.get 1) (i32.const 1)))
      (br_if $again (i32.lt_u (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 9))))
    (local.get 1))
  (func (export "f3") (result i32) (local i32 i32)
    (loop $again
      (local.set 1 (i32.mul (i32.rotl (local.get 1) (i32.const 0x1234567)) (i32.const 0x7654321)))
      (local.set 1 (i32.or (local.get 1) (i32.const 1)))
      (br_if $again (i32.lt_u (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 9))))
    (local.get 1))
  (func (export "f4") (result i32) (local i32 i32)
    (loop $again
      (local.set 1 (i32.mul (i32.rotl (local.get 1) (i32.const 0x1234567)) (i32.const 0x7654321)))
      (local.set 1 (i32.and (local.get 1) (i32.const 1)))
      (br_if $again (i32.lt_u (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 9))))
    (local.get 1))
  (func (export "f5") (result i32) (local i32 i32)
    (loop $again
      (local.set 1 (i32.mul (i32.rotl (local.get 1) (i32.const 0x1234567)) (i32.const 0x7654321)))
      (local.set 1 (i32.shl (local.get 1) (i32.const 1)))
      (br_if $again (i32.lt_u (local.tee 0 (i32.add (local.get 0) (i32.const 1))) (i32.const 9))))
    (local.get 1)))
