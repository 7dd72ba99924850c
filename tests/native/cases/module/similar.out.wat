(module
  (type $unary (func (param i32) (result i32)))
  (type (;1;) (func (param i32)))
  (type (;2;) (func (param i32 i32 i32 (ref $unary)) (result i32)))
  (import "host" "log" (func $log (type 1) (param i32)))
  (global (;0;) (ref null $unary) ref.null $unary)
  (export "typed" (global 0))
  (export "public i32" (func $public))
  (export "run i32" (func 4))
  (elem (;0;) declare func $count $leading)
  (func $count (type $unary) (param i32) (result i32)
    local.get 0
    i32.popcnt
  )
  (func $leading (type $unary) (param i32) (result i32)
    local.get 0
    i32.clz
  )
  (func $public (type $unary) (param i32) (result i32)
    local.get 0
    i32.const 3
    i32.const 3
    ref.func $count
    call $public.shared.7
  )
  (func (;4;) (type $unary) (param i32) (result i32)
    local.get 0
    i32.const 5
    i32.const 9
    ref.func $leading
    call $public.shared.7
    i32.const 7
    i32.const 7
    ref.func $count
    call $public.shared.7
  )
  (func $public.shared.7 (type 2) (param i32 i32 i32 (ref $unary)) (result i32)
    (local i32)
    local.get 0
    local.get 1
    i32.rotl
    i32.const 305419896
    i32.mul
    local.tee 4
    i32.const 2128394904
    i32.xor
    call $log
    local.get 4
    local.get 1
    i32.shr_u
    local.get 2
    i32.add
    local.get 3
    call_ref $unary
  )
)
