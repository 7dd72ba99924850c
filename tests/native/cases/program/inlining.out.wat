(module
  (type (;0;) (func (param i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f" (func 1))
  (func (;1;) (type 0) (param i32)
    (local i32 i32)
    loop
      local.get 0
      i32.const 1
      i32.shl
      local.get 2
      i32.add
      local.tee 1
      i32.const 1
      i32.and
      if (result i32)
        local.get 1
        call $log
        local.get 1
      else
        i32.const 0
      end
      i32.const 1
      i32.shl
      call $log
      local.get 2
      i32.const 1
      i32.add
      local.tee 2
      i32.const 3
      i32.lt_u
      br_if 0
    end
  )
)
