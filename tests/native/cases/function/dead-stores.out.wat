(module
  (type (;0;) (func (param i32)))
  (memory (;0;) 1 1)
  (global $g (mut i32) i32.const 0)
  (global $h (mut i32) i32.const 0)
  (export "memory" (memory 0))
  (export "g" (global $g))
  (export "h" (global $h))
  (export "every-path" (func 0))
  (export "one-path" (func 3))
  (export "trap-between" (func 2))
  (export "write-traps" (func 1))
  (func (;0;) (type 0) (param i32)
    local.get 0
    if
      local.get 0
      global.set $h
    end
    i32.const 2
    global.set $g
  )
  (func (;1;) (type 0) (param i32)
    local.get 0
    i32.const 6
    i32.store
    global.get $g
    if
      local.get 0
      global.set $h
    end
    local.get 0
    i32.const 7
    i32.store
  )
  (func (;2;) (type 0) (param i32)
    i32.const 4
    global.set $g
    local.get 0
    if
      local.get 0
      i32.load
      global.set $h
    end
    i32.const 5
    global.set $g
  )
  (func (;3;) (type 0) (param i32)
    i32.const 3
    global.set $g
    local.get 0
    if
      local.get 0
      global.set $g
    end
  )
)
