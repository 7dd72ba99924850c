;; Locals and differing constants become arguments, after the operands that were already on the stack.
;; policy: {"level": "Oz", "outline": "all"}
;; only: outline
;; applies: repeated-run
(module
  (import "host" "log" (func $log (param i32)))
  (func (export "f0 i32 i32 i32") (param i32 i32 i32) (result i32)
    (i32.clz (local.get 0))
    (i32.xor
      (i32.mul (i32.rotl (i32.add (local.get 0) (i32.const 5)) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd)))
    (i32.sub (local.get 0))
    (i32.add)
    (br_if 0 (local.get 0))
    (i32.extend8_s))
  (func (export "f1 i32 i32 i32") (param i32 i32 i32) (result i32)
    (i32.ctz (local.get 0))
    (i32.xor
      (i32.mul (i32.rotl (i32.add (local.get 1) (i32.const 6)) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd)))
    (i32.sub (local.get 1))
    (i32.add)
    (br_if 0 (local.get 0))
    (i32.extend8_s))
  (func (export "f2 i32 i32 i32") (param i32 i32 i32) (result i32)
    (i32.popcnt (local.get 0))
    (i32.xor
      (i32.mul (i32.rotl (i32.add (local.get 2) (i32.const 7)) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd)))
    (i32.sub (local.get 2))
    (i32.add)
    (br_if 0 (local.get 0))
    (i32.extend8_s)))
