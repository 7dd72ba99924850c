(module
  (type (;0;) (func (param i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f" (func 1))
  (func (;1;) (type 0) (param i32)
    (local i32)
    local.get 0
    i32.clz
    call $log
    local.get 0
    i32.const 100000
    i32.mul
    local.tee 1
    call $log
    local.get 0
    i32.clz
    call $log
    local.get 1
    call $log
  )
)
