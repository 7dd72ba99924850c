(module
  (type (;0;) (func))
  (type (;1;) (func (result i32)))
  (memory (;0;) 1 1)
  (export "memory" (memory 0))
  (export "tested-last" (func 0))
  (export "tested-first" (func 1))
  (export "used" (func 2))
  (export "traps" (func 3))
  (func (;0;) (type 0)
  )
  (func (;1;) (type 0)
  )
  (func (;2;) (type 1) (result i32)
    (local i32)
    loop (result i32)
      local.get 0
      i32.const 3
      i32.add
      local.tee 0
      local.get 0
      i32.const 20
      i32.lt_u
      br_if 0
    end
  )
  (func (;3;) (type 0)
    (local i32)
    loop
      local.get 0
      i32.load offset=65520
      drop
      local.get 0
      i32.const 1
      i32.add
      local.set 0
      br 0
    end
  )
)
