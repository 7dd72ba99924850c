(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32 i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (memory (;0;) 1 1)
  (export "memory" (memory 0))
  (export "f" (func 1))
  (func (;1;) (type 1) (param i32 i32)
    i32.const 0
    local.get 1
    i32.store offset=4
    local.get 0
    if
      i32.const 1
      call $log
    else
      i32.const 0
      local.get 1
      i32.store8
    end
    i32.const 0
    i32.const 0
    i32.load offset=12
    i32.const 1000
    i32.mul
    i32.store offset=8
  )
)
