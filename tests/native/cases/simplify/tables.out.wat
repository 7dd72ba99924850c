(module
  (type (;0;) (func (param i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f" (func 1))
  (func (;1;) (type 0) (param i32)
    local.get 0
    i32.const 2
    i32.sub
    i32.const 2
    i32.gt_u
    br_if 0
    i32.const 1
    call $log
  )
)
