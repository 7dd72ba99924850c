(module
  (type $step (func (param i32) (result i32)))
  (type (;1;) (func (result i32)))
  (table (;0;) 1 funcref)
  (export "first" (func $first))
  (export "second" (func $second))
  (export "deep" (func 2))
  (elem (;0;) (offset i32.const 0) func $second)
  (func $first (type $step) (param i32) (result i32)
    i32.const 7
    local.get 0
    i32.eqz
    br_if 0
    drop
    local.get 0
    i32.const 1
    i32.sub
    i32.const 0
    return_call_indirect (type $step)
  )
  (func $second (type $step) (param i32) (result i32)
    local.get 0
    return_call $first
  )
  (func (;2;) (type 1) (result i32)
    i32.const 1000000
    call $first
  )
)
