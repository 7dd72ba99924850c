(module
  (type (;0;) (func (result i32)))
  (export "f0" (func 0))
  (export "f1" (func 1))
  (export "f2" (func 2))
  (export "f3" (func 3))
  (export "f4" (func 4))
  (export "f5" (func 5))
  (func (;0;) (type 0) (result i32)
    (local i32 i32)
    i32.const 0
    local.set 1
    i32.const 0
    local.set 0
    loop (result i32)
      local.get 0
      i32.const 19088743
      i32.rotl
      i32.const 124076833
      i32.mul
      i32.const 1
      i32.add
      local.tee 0
      local.get 1
      i32.const 1
      i32.add
      local.tee 1
      i32.const 9
      i32.lt_u
      br_if 0
    end
  )
  (func (;1;) (type 0) (result i32)
    (local i32 i32)
    i32.const 0
    local.set 1
    i32.const 0
    local.set 0
    loop (result i32)
      local.get 0
      i32.const 19088743
      i32.rotl
      i32.const 124076833
      i32.mul
      i32.const 1
      i32.sub
      local.tee 0
      local.get 1
      i32.const 1
      i32.add
      local.tee 1
      i32.const 9
      i32.lt_u
      br_if 0
    end
  )
  (func (;2;) (type 0) (result i32)
    (local i32 i32)
    i32.const 0
    local.set 1
    i32.const 0
    local.set 0
    loop (result i32)
      local.get 0
      i32.const 19088743
      i32.rotl
      i32.const 124076833
      i32.mul
      i32.const 1
      i32.xor
      local.tee 0
      local.get 1
      i32.const 1
      i32.add
      local.tee 1
      i32.const 9
      i32.lt_u
      br_if 0
    end
  )
  (func (;3;) (type 0) (result i32)
    (local i32 i32)
    i32.const 0
    local.set 1
    i32.const 0
    local.set 0
    loop (result i32)
      local.get 0
      i32.const 19088743
      i32.rotl
      i32.const 124076833
      i32.mul
      i32.const 1
      i32.or
      local.tee 0
      local.get 1
      i32.const 1
      i32.add
      local.tee 1
      i32.const 9
      i32.lt_u
      br_if 0
    end
  )
  (func (;4;) (type 0) (result i32)
    (local i32 i32)
    i32.const 0
    local.set 1
    i32.const 0
    local.set 0
    loop (result i32)
      local.get 0
      i32.const 19088743
      i32.rotl
      i32.const 124076833
      i32.mul
      i32.const 1
      i32.and
      local.tee 0
      local.get 1
      i32.const 1
      i32.add
      local.tee 1
      i32.const 9
      i32.lt_u
      br_if 0
    end
  )
  (func (;5;) (type 0) (result i32)
    (local i32 i32)
    i32.const 0
    local.set 1
    i32.const 0
    local.set 0
    loop (result i32)
      local.get 0
      i32.const 19088743
      i32.rotl
      i32.const 124076833
      i32.mul
      i32.const 1
      i32.shl
      local.tee 0
      local.get 1
      i32.const 1
      i32.add
      local.tee 1
      i32.const 9
      i32.lt_u
      br_if 0
    end
  )
)
