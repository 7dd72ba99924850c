(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f" (func 1))
  (func (;1;) (type 1)
    (local i32)
    loop
      local.get 0
      call $log
      local.get 0
      i32.const 1
      i32.add
      local.tee 0
      i32.const 3
      i32.lt_u
      br_if 0
    end
  )
)
