(module
  (type (;0;) (func (param i32 i32)))
  (memory (;0;) 1 1)
  (export "memory" (memory 0))
  (export "f" (func 0))
  (func (;0;) (type 0) (param i32 i32)
    i32.const 0
    local.get 0
    local.get 1
    i32.add
    i32.store8
  )
)
