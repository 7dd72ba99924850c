(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32 i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f" (func 1))
  (func (;1;) (type 1) (param i32 i32)
    (local i32)
    loop
      local.get 0
      call $log
      local.get 2
      i32.const 1
      i32.add
      local.tee 2
      i32.const 3
      i32.eq
      br_if 1
      local.get 1
      local.get 0
      local.set 1
      local.set 0
      br 0
    end
  )
)
