(module
  (type $base (sub (struct (field i32))))
  (type $left (sub $base (struct (field i32) (field i64))))
  (type $right (sub $base (struct (field i32) (field f32))))
  (type (;3;) (func (result i32)))
  (type (;4;) (func (param (ref $base) i32) (result i32)))
  (type (;5;) (func (param i32) (result i32)))
  (export "f0" (func 0))
  (export "f1" (func 1))
  (func (;0;) (type 3) (result i32)
    (local (ref $base))
    struct.new_default $left
    i32.const 0
    call $outlined.2
  )
  (func (;1;) (type 3) (result i32)
    (local (ref $base))
    struct.new_default $right
    i32.const 1
    call $outlined.2
  )
  (func $outlined.2 (type 4) (param (ref $base) i32) (result i32)
    (local (ref $base))
    local.get 0
    struct.get $base 0
    i32.const 1
    call $outlined.3
    call $outlined.3
    i32.add
    struct.new $base
    local.set 2
    local.get 1
    if (result i32)
      local.get 2
      struct.get $base 0
    else
      i32.const 0
    end
  )
  (func $outlined.3 (type 5) (param i32) (result i32)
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
