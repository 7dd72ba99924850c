(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32) (result i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f" (func 4))
  (func $noisy (type 0) (param i32)
    local.get 0
    call $log
  )
  (func $even (type 1) (param i32) (result i32)
    local.get 0
    if (result i32)
      local.get 0
      i32.const 1
      i32.sub
      call $odd
    else
      i32.const 1
    end
  )
  (func $odd (type 1) (param i32) (result i32)
    local.get 0
    if (result i32)
      local.get 0
      call $noisy
      local.get 0
      i32.const 1
      i32.sub
      call $even
    else
      i32.const 0
    end
  )
  (func (;4;) (type 1) (param i32) (result i32)
    local.get 0
    call $noisy
    local.get 0
    i32.const 7
    i32.and
    call $even
  )
)
