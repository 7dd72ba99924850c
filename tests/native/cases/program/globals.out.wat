(module
  (type (;0;) (func (param i32) (result i32)))
  (global $seen (mut i32) i32.const 0)
  (export "seen" (global $seen))
  (export "f" (func 0))
  (func (;0;) (type 0) (param i32) (result i32)
    local.get 0
    global.set $seen
    local.get 0
    i32.const 3
    i32.mul
  )
)
