(module
  (type (;0;) (func (param i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (memory (;0;) 1)
  (global (;0;) (mut i32) i32.const 1024)
  (export "memory" (memory 0))
  (export "count i32" (func 1))
  (export "escapes i32" (func 2))
  (func (;1;) (type 0) (param i32)
    loop
      local.get 0
      call $log
      local.get 0
      i32.const 1
      i32.shr_u
      local.tee 0
      br_if 0
    end
  )
  (func (;2;) (type 0) (param i32)
    (local i32)
    global.get 0
    i32.const 16
    i32.sub
    local.tee 1
    global.set 0
    local.get 1
    local.get 0
    i32.store offset=12
    local.get 1
    call $log
    local.get 1
    i32.const 16
    i32.add
    global.set 0
  )
)
