(module
  (type (;0;) (func (param i32)))
  (type (;1;) (func (param i32 i32) (result i32)))
  (type (;2;) (func (param i32) (result i32)))
  (import "host" "log" (func $log (type 0) (param i32)))
  (export "f0 i32 i32" (func 1))
  (export "f1 i32 i32" (func 2))
  (export "f2 i32 i32" (func 3))
  (func (;1;) (type 1) (param i32 i32) (result i32)
    (local i32 i32)
    local.get 0
    call $outlined.4
    local.tee 2
    call $outlined.4
    local.set 3
    local.get 0
    i32.const 1
    i32.and
    if
    else
      local.get 1
      local.set 2
    end
    local.get 2
    if (result i32)
      local.get 2
      local.get 3
      i32.add
    else
      i32.const 0
    end
  )
  (func (;2;) (type 1) (param i32 i32) (result i32)
    (local i32 i32)
    local.get 0
    call $outlined.4
    local.tee 2
    call $outlined.4
    local.set 3
    local.get 0
    i32.const 1
    i32.and
    if
    else
      local.get 1
      local.set 2
    end
    local.get 2
    if (result i32)
      local.get 2
      local.get 3
      i32.sub
    else
      i32.const 1
    end
  )
  (func (;3;) (type 1) (param i32 i32) (result i32)
    (local i32 i32)
    local.get 0
    call $outlined.4
    local.tee 2
    call $outlined.4
    local.set 3
    local.get 0
    i32.const 1
    i32.and
    if
    else
      local.get 1
      local.set 2
    end
    local.get 2
    if (result i32)
      local.get 2
      local.get 3
      i32.xor
    else
      i32.const 2
    end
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
