(module
  (type (;0;) (func))
  (type (;1;) (func (param i32)))
  (global $g (mut i32) i32.const 0)
  (export "g" (global $g))
  (export "odd" (func 0))
  (export "wraps" (func 3))
  (export "any-bound" (func 2))
  (export "inner" (func 1))
  (export "write" (func 4))
  (func (;0;) (type 0)
    (local i32 i32)
    loop
      local.get 1
      i32.const 2
      i32.add
      local.tee 1
      i32.const 9
      i32.ne
      br_if 0
    end
  )
  (func (;1;) (type 1) (param i32)
    (local i32)
    loop
      loop
        local.get 0
        br_if 0
      end
      local.get 1
      i32.const 1
      i32.add
      local.tee 1
      i32.const 9
      i32.lt_u
      br_if 0
    end
  )
  (func (;2;) (type 1) (param i32)
    (local i32)
    loop
      local.get 1
      i32.const 1
      i32.add
      local.tee 1
      local.get 0
      i32.le_u
      br_if 0
    end
  )
  (func (;3;) (type 0)
    (local i32)
    loop
      local.get 0
      i32.const 4
      i32.add
      local.tee 0
      i32.const -2
      i32.lt_u
      br_if 0
    end
  )
  (func (;4;) (type 1) (param i32)
    i32.const 1
    global.set $g
    loop
      local.get 0
      br_if 0
    end
    i32.const 2
    global.set $g
  )
)
