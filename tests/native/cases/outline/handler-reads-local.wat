;; A write that the handler reads is not outlined, since an exception would skip the copy back to the caller's local.
;; policy: {"level": "Oz", "outline": "all"}
;; only: outline
;; applies: repeated-run
(module
  (import "host" "throw" (func $throw (param i32)))
  (func (export "f0 i32") (param i32) (result i32) (local $seen i32)
    (block $caught
      (try_table (catch_all $caught)
        (local.set $seen (i32.xor
          (i32.mul (i32.rotl (local.get 0) (i32.const 0x1234567)) (i32.const 0x7654321))
          (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
        (call $throw (i32.xor
          (i32.mul (i32.rotl (local.get $seen) (i32.const 0x1234567)) (i32.const 0x7654321))
          (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
        (return (i32.const 0))))
    (local.get $seen))
  (func (export "f1 i32") (param i32) (result i32) (local $seen i32)
    (block $caught
      (try_table (catch_all $caught)
        (local.set $seen (i32.xor
          (i32.mul (i32.rotl (local.get 0) (i32.const 0x1234567)) (i32.const 0x7654321))
          (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
        (call $throw (i32.xor
          (i32.mul (i32.rotl (local.get $seen) (i32.const 0x1234567)) (i32.const 0x7654321))
          (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
        (return (i32.const 1))))
    (local.get $seen))
  (func (export "f2 i32") (param i32) (result i32) (local $seen i32)
    (block $caught
      (try_table (catch_all $caught)
        (local.set $seen (i32.xor
          (i32.mul (i32.rotl (local.get 0) (i32.const 0x1234567)) (i32.const 0x7654321))
          (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
        (call $throw (i32.xor
          (i32.mul (i32.rotl (local.get $seen) (i32.const 0x1234567)) (i32.const 0x7654321))
          (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
        (return (i32.const 2))))
    (local.get $seen)))
