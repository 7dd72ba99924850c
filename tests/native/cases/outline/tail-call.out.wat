(module
  (type (;0;) (func (param i32 i32) (result i32)))
  (type (;1;) (func (result i32)))
  (type (;2;) (func (param i32) (result i32)))
  (export "run" (func 3))
  (func $f0 (type 0) (param i32 i32) (result i32)
    local.get 1
    local.get 0
    i32.eqz
    br_if 0
    drop
    local.get 0
    i32.const 1
    i32.sub
    local.get 1
    call $outlined.4
    call $outlined.4
    return_call $f1
  )
  (func $f1 (type 0) (param i32 i32) (result i32)
    local.get 1
    local.get 0
    i32.eqz
    br_if 0
    drop
    local.get 0
    i32.const 1
    i32.sub
    local.get 1
    call $outlined.4
    call $outlined.4
    return_call $f2
  )
  (func $f2 (type 0) (param i32 i32) (result i32)
    local.get 1
    local.get 0
    i32.eqz
    br_if 0
    drop
    local.get 0
    i32.const 1
    i32.sub
    local.get 1
    call $outlined.4
    call $outlined.4
    return_call $f0
  )
  (func (;3;) (type 1) (result i32)
    i32.const 1000000
    i32.const 1
    call $f0
  )
  (func $outlined.4 (type 2) (param i32) (result i32)
    local.get 0
    i32.const 19088743
    i32.rotl
    i32.const 124076833
    i32.mul
    i32.const 38177486
    i32.const 20281789
    i32.mul
    i32.xor
  )
)
