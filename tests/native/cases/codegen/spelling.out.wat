(module
  (type (;0;) (func (param i32) (result i32)))
  (type (;1;) (func (param f64) (result f64)))
  (type (;2;) (func (result f64)))
  (export "add" (func 0))
  (export "below" (func 1))
  (export "scale" (func 2))
  (export "negative-zero" (func 3))
  (func (;0;) (type 0) (param i32) (result i32)
    local.get 0
    i32.const -64
    i32.sub
  )
  (func (;1;) (type 0) (param i32) (result i32)
    local.get 0
    i32.const 63
    i32.le_u
  )
  (func (;2;) (type 1) (param f64) (result f64)
    local.get 0
    i32.const 10
    f64.convert_i32_s
    f64.mul
  )
  (func (;3;) (type 2) (result f64)
    f32.const -0
    f64.promote_f32
  )
)
