(module
  (type (;0;) (func (param i32 i32) (result i32)))
  (memory (;0;) 1 1)
  (export "memory" (memory 0))
  (export "cheap" (func 0))
  (export "may-trap" (func 1))
  (func (;0;) (type 0) (param i32 i32) (result i32)
    local.get 0
    i32.const 3
    i32.mul
    i32.const 7
    local.get 1
    select
  )
  (func (;1;) (type 0) (param i32 i32) (result i32)
    local.get 1
    if (result i32)
      local.get 0
      i32.load
    else
      i32.const 7
    end
  )
)
