(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32 i32) (result i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (memory (;0;) 1 1)
  (export "memory" (memory 0))
  (export "f" (func 1))
  (func (;1;) (type 1) (param i32 i32) (result i32)
    local.get 0
    i32.const 252
    i32.and
    local.tee 0
    local.get 1
    i32.store
    local.get 0
    i32.const 2
    i32.store offset=4
    local.get 1
    call $log
    local.get 0
    i32.load
  )
)
