(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32) (result i64)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f" (func 3))
  (func $three (type 1) (param i32) (result i64)
    local.get 0
    call $log
    local.get 0
    i64.extend_i32_u
  )
  (func $forward (type 1) (param i32) (result i64)
    local.get 0
    return_call $three
  )
  (func (;3;) (type 1) (param i32) (result i64)
    local.get 0
    call $forward
  )
)
