(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32 i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f" (func 1))
  (func (;1;) (type 1) (param i32 i32)
    (local i32 i32)
    local.get 0
    i32.const 5
    i32.mul
    local.set 2
    local.get 1
    if
      local.get 0
      i32.const 3
      i32.mul
      call $log
    end
    loop
      local.get 2
      call $log
      local.get 3
      i32.const 1
      i32.add
      local.tee 3
      i32.const 3
      i32.lt_u
      br_if 0
    end
  )
)
