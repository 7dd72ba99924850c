(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32 i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (memory (;0;) 1 1)
  (export "memory" (memory 0))
  (export "f" (func 1))
  (func (;1;) (type 1) (param i32 i32)
    i32.const 0
    i32.const 0
    i32.load8_u offset=7
    local.get 1
    if (result i32)
      i32.const 1
      call $log
      i32.const 10
    else
      i32.const 0
      i32.load8_u offset=9
    end
    i32.sub
    i32.store offset=16
  )
)
