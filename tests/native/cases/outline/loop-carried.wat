;; A local that only the next iteration reads is live after the outlined sequence.
;; policy: {"level": "Oz", "outline": "all"}
;; only: outline
;; applies: repeated-run
(module
  (import "host" "log" (func $log (param i32)))
  (func (export "f0") (local $carried i32) (local $left i32)
    (local.set $left (i32.const 3))
    (loop $again
      (call $log (i32.clz (local.get $carried)))
      (block $skip
        (br_if $skip (i32.eq (local.get $left) (i32.const 0)))
        (local.set $carried (i32.xor
          (i32.mul (i32.rotl (local.get $left) (i32.const 0x1234567)) (i32.const 0x7654321))
          (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
        (call $log (i32.xor
          (i32.mul (i32.rotl (local.get $left) (i32.const 0x1234567)) (i32.const 0x7654321))
          (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd)))))
      (br_if $again (local.tee $left (i32.sub (local.get $left) (i32.const 1))))))
  (func (export "f1") (local $carried i32) (local $left i32)
    (local.set $left (i32.const 3))
    (loop $again
      (call $log (i32.ctz (local.get $carried)))
      (block $skip
        (br_if $skip (i32.eq (local.get $left) (i32.const 1)))
        (local.set $carried (i32.xor
          (i32.mul (i32.rotl (local.get $left) (i32.const 0x1234567)) (i32.const 0x7654321))
          (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
        (call $log (i32.xor
          (i32.mul (i32.rotl (local.get $left) (i32.const 0x1234567)) (i32.const 0x7654321))
          (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd)))))
      (br_if $again (local.tee $left (i32.sub (local.get $left) (i32.const 1))))))
  (func (export "f2") (local $carried i32) (local $left i32)
    (local.set $left (i32.const 3))
    (loop $again
      (call $log (i32.popcnt (local.get $carried)))
      (block $skip
        (br_if $skip (i32.eq (local.get $left) (i32.const 2)))
        (local.set $carried (i32.xor
          (i32.mul (i32.rotl (local.get $left) (i32.const 0x1234567)) (i32.const 0x7654321))
          (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
        (call $log (i32.xor
          (i32.mul (i32.rotl (local.get $left) (i32.const 0x1234567)) (i32.const 0x7654321))
          (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd)))))
      (br_if $again (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))))
