(module
  (type $box (struct (field (mut i32))))
  (type (;1;) (func (param i32) (result i32)))
  (global $a (mut (ref $box)) struct.new_default $box)
  (global $b (mut (ref $box)) i32.const 1 struct.new $box)
  (export "f" (func 0))
  (func (;0;) (type 1) (param i32) (result i32)
    (local (ref null $box))
    local.get 0
    if (result (ref $box))
      global.get $b
      local.set 1
      global.get $a
    else
      global.get $a
      local.set 1
      local.get 0
      struct.new $box
    end
    global.set $b
    local.get 0
    if
      local.get 1
      ref.as_non_null
      global.set $a
    else
      local.get 1
      ref.as_non_null
      global.set $b
    end
    global.get $a
    struct.get $box 0
    global.get $b
    struct.get $box 0
    i32.sub
  )
)
