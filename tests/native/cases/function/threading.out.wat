(module
  (type (;0;) (func (param i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f" (func 1))
  (func (;1;) (type 0) (param i32)
    local.get 0
    if (result i32)
      i32.const 1
      call $log
      i32.const 3
    else
      local.get 0
      call $log
      i32.const 2
    end
    call $log
    i32.const 4
    call $log
  )
)
