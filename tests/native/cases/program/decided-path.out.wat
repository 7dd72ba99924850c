(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32 i32) (result i32)))
  (type (;2;) (func (param i32) (result i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "scale" (func $scale))
  (export "f" (func 2))
  (func $scale (type 1) (param i32 i32) (result i32)
    local.get 1
    if (result i32)
      local.get 0
      local.get 1
      i32.mul
      call $log
      local.get 0
      local.get 1
      i32.sub
      call $log
      local.get 0
      local.get 1
      i32.rotl
    else
      local.get 0
      i32.const 1
      i32.add
    end
  )
  (func (;2;) (type 2) (param i32) (result i32)
    local.get 0
    i32.const 1
    i32.add
    i32.const 3
    call $scale
  )
)
