(module
  (type (;0;) (func (param i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f" (func 2))
  (export "empty-slot" (func 3))
  (func $target (type 0) (param i32)
    local.get 0
    call $log
  )
  (func (;2;) (type 0) (param i32)
    local.get 0
    call $target
  )
  (func (;3;) (type 0) (param i32)
    unreachable
  )
)
