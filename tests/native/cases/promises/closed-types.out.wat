(module
  (rec
    (type $animal (sub (struct (field i32))))
    (type $cat (sub final $animal (struct (field i32))))
    (type $method (func (param f64 i32) (result i32)))
  )
  (type (;3;) (func (param i32)))
  (type (;4;) (func (param i32) (result i32 i32 i32)))
  (table (;0;) 2 2 funcref)
  (global $pet (mut (ref $animal)) i32.const 0 struct.new $animal)
  (export "adopt i32" (func 2))
  (export "ask i32" (func 3))
  (elem (;0;) (offset i32.const 0) func $same $negated)
  (func $same (type $method) (param f64 i32) (result i32)
    local.get 1
  )
  (func $negated (type $method) (param f64 i32) (result i32)
    i32.const 0
    local.get 1
    i32.sub
  )
  (func (;2;) (type 3) (param i32)
    (local (ref null $animal))
    local.get 0
    i32.const 1
    i32.and
    if
      local.get 0
      struct.new $cat
      local.set 1
    else
      local.get 0
      struct.new $animal
      local.set 1
    end
    local.get 1
    ref.as_non_null
    global.set $pet
  )
  (func (;3;) (type 4) (param i32) (result i32 i32 i32)
    global.get $pet
    ref.test (ref $cat)
    i32.const 0
    f64.const 1
    global.get $pet
    struct.get $animal 0
    local.get 0
    i32.const 1
    i32.and
    call_indirect (type $method)
  )
)
