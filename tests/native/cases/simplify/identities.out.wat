(module
  (type (;0;) (func (param i32) (result i32)))
  (type (;1;) (func (param i32 i32) (result i32)))
  (type (;2;) (func (param i64 i64) (result i32)))
  (export "chain" (func 0))
  (export "scaled i32 i32" (func 1))
  (export "at-least" (func 5))
  (export "signs i64 i64" (func 2))
  (export "outside" (func 6))
  (export "unknown-bound i32 i32" (func 3))
  (export "sign" (func 7))
  (export "rotate" (func 4))
  (func (;0;) (type 0) (param i32) (result i32)
    local.get 0
    i32.const 29
    i32.add
  )
  (func (;1;) (type 1) (param i32 i32) (result i32)
    local.get 0
    local.get 1
    i32.const 2
    i32.shl
    i32.add
  )
  (func (;2;) (type 2) (param i64 i64) (result i32)
    local.get 0
    local.get 1
    i64.or
    i64.const 0
    i64.lt_s
  )
  (func (;3;) (type 1) (param i32 i32) (result i32)
    local.get 0
    i32.const 0
    i32.lt_s
    local.get 0
    local.get 1
    i32.gt_s
    i32.or
  )
  (func (;4;) (type 0) (param i32) (result i32)
    local.get 0
  )
  (func (;5;) (type 0) (param i32) (result i32)
    local.get 0
    i32.const 6
    i32.gt_s
  )
  (func (;6;) (type 0) (param i32) (result i32)
    local.get 0
    i32.const 9
    i32.gt_u
  )
  (func (;7;) (type 0) (param i32) (result i32)
    local.get 0
    i32.const 31
    i32.shr_s
  )
)
