(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32) (result i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f" (func 2))
  (func $report (type 0) (param i32)
    local.get 0
    call $log
  )
  (func (;2;) (type 1) (param i32) (result i32)
    i32.const 5
    call $report
    local.get 0
    call $report
    local.get 0
  )
)
