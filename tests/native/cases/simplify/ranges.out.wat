(module
  (type (;0;) (func (param i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f" (func 1))
  (func (;1;) (type 0) (param i32)
    local.get 0
    i32.const 10
    i32.lt_u
    if
      local.get 0
      call $log
    end
    local.get 0
    i32.const 255
    i32.and
    call $log
  )
)
