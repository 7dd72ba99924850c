(module
  (type (;0;) (func (param i32) (result i32)))
  (memory (;0;) 1 1)
  (export "memory" (memory 0))
  (export "may-wrap" (func 0))
  (export "cannot" (func 1))
  (func (;0;) (type 0) (param i32) (result i32)
    local.get 0
    i32.const 8
    i32.add
    i32.load
  )
  (func (;1;) (type 0) (param i32) (result i32)
    local.get 0
    i32.load
    local.get 0
    i32.load offset=8
    i32.add
  )
)
