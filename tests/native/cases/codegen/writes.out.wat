(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32 i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (memory (;0;) 1 1)
  (export "memory" (memory 0))
  (export "f" (func 1))
  (func (;1;) (type 1) (param i32 i32)
    (local i32 i32)
    i32.const 0
    i32.load8_u offset=1
    i32.const 1000
    local.set 2
    i32.eqz
    if
      local.get 0
      call $log
      local.get 1
      br_if 0
      i32.const 0
      i32.load8_u offset=2
      local.set 2
      i32.const 0
      i32.load8_u offset=3
      local.set 3
    end
    i32.const 0
    call $log
    local.get 2
    local.get 2
    i32.mul
    call $log
    local.get 3
    local.get 3
    i32.mul
    call $log
  )
)
