(module
  (type (;0;) (func (param i32 i32) (result i32)))
  (export "f" (func 0))
  (func (;0;) (type 0) (param i32 i32) (result i32)
    local.get 0
    local.get 1
    local.get 0
    local.get 1
    select
    i32.const 24
    i32.shl
    i32.const 24
    i32.shr_s
    i32.add
  )
)
