;; Two locals are live after the outlined sequence; without multi-value, one is returned through a global. A
;; conditionally written local is also passed as an argument.
;; policy: {"level": "Oz", "outline": "all"}
;; only: outline
;; applies: repeated-run
(module
  (import "host" "log" (func $log (param i32)))
  (func (export "f0 i32 i32") (param i32 i32) (result i32) (local $dead i32) (local $kept i32)
    (local.set $dead (i32.xor
      (i32.mul (i32.rotl (local.get 0) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
    (local.set $kept (i32.xor
      (i32.mul (i32.rotl (local.get $dead) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
    (if (i32.and (local.get 0) (i32.const 1)) (then (local.set 1 (local.get $dead))))
    (block (br_if 0 (local.get 1)) (return (i32.const 0)))
    (i32.add (local.get 1) (local.get $kept)))
  (func (export "f1 i32 i32") (param i32 i32) (result i32) (local $dead i32) (local $kept i32)
    (local.set $dead (i32.xor
      (i32.mul (i32.rotl (local.get 0) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
    (local.set $kept (i32.xor
      (i32.mul (i32.rotl (local.get $dead) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
    (if (i32.and (local.get 0) (i32.const 1)) (then (local.set 1 (local.get $dead))))
    (block (br_if 0 (local.get 1)) (return (i32.const 1)))
    (i32.sub (local.get 1) (local.get $kept)))
  (func (export "f2 i32 i32") (param i32 i32) (result i32) (local $dead i32) (local $kept i32)
    (local.set $dead (i32.xor
      (i32.mul (i32.rotl (local.get 0) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
    (local.set $kept (i32.xor
      (i32.mul (i32.rotl (local.get $dead) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
    (if (i32.and (local.get 0) (i32.const 1)) (then (local.set 1 (local.get $dead))))
    (block (br_if 0 (local.get 1)) (return (i32.const 2)))
    (i32.xor (local.get 1) (local.get $kept))))
