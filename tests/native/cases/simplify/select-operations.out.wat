(module
  (type (;0;) (func (param i32) (result i32)))
  (type (;1;) (func (param f32 f32 i32) (result f32)))
  (type (;2;) (func (param f32 f32 i32) (result i32)))
  (export "fold" (func 0))
  (export "fold-traps" (func 3))
  (export "factor f32 f32 i32" (func 2))
  (export "factor-traps f32 f32 i32" (func 1))
  (export "zero" (func 4))
  (func (;0;) (type 0) (param i32) (result i32)
    i32.const 39
    i32.const 30
    local.get 0
    select
  )
  (func (;1;) (type 2) (param f32 f32 i32) (result i32)
    local.get 0
    i32.trunc_f32_s
    local.get 1
    i32.trunc_f32_s
    local.get 2
    select
  )
  (func (;2;) (type 1) (param f32 f32 i32) (result f32)
    local.get 0
    local.get 1
    local.get 2
    select
    f32.neg
  )
  (func (;3;) (type 0) (param i32) (result i32)
    i32.const 50
    i32.const 11
    i32.const 0
    local.get 0
    select
    i32.div_u
  )
  (func (;4;) (type 0) (param i32) (result i32)
    i32.const 0
  )
)
