;; Operands that are always equal share a parameter. Callers of a private function pass them; an export becomes a thunk.
;; policy: {"level": "Oz"}
;; only: merge-similar remove-unused
;; applies: similar-function
(module
  (type $unary (func (param i32) (result i32)))
  (import "host" "log" (func $log (param i32)))
  (global (export "typed") (ref null $unary) (ref.null $unary))
  (func $count (type $unary) (i32.popcnt (local.get 0)))
  (func $leading (type $unary) (i32.clz (local.get 0)))
  (func $public (export "public i32") (param i32) (result i32) (local i32)
    (local.set 1 (i32.mul (i32.rotl (local.get 0) (i32.const 3)) (i32.const 0x12345678)))
    (call $log (i32.xor (local.get 1) (i32.const 0x7edcba98)))
    (call $count (i32.add (i32.shr_u (local.get 1) (i32.const 3)) (i32.const 3))))
  (func $private (param i32) (result i32) (local i32)
    (local.set 1 (i32.mul (i32.rotl (local.get 0) (i32.const 5)) (i32.const 0x12345678)))
    (call $log (i32.xor (local.get 1) (i32.const 0x7edcba98)))
    (call $leading (i32.add (i32.shr_u (local.get 1) (i32.const 5)) (i32.const 9))))
  (func $other (param i32) (result i32) (local i32)
    (local.set 1 (i32.mul (i32.rotl (local.get 0) (i32.const 7)) (i32.const 0x12345678)))
    (call $log (i32.xor (local.get 1) (i32.const 0x7edcba98)))
    (call $count (i32.add (i32.shr_u (local.get 1) (i32.const 7)) (i32.const 7))))
  (func (export "run i32") (type $unary) (call $other (call $private (local.get 0)))))
