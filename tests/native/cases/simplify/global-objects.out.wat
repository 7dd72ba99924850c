(module
  (type $list (array i32))
  (type $cell (struct (field (mut i32))))
  (type $action (func (result i32)))
  (type $root (struct (field (ref $list)) (field (ref $cell)) (field i64)))
  (type (;4;) (func (result i64)))
  (type (;5;) (func (param i32) (result i32)))
  (global $root (ref $root) i32.const 10 i32.const 5 i32.const 6 i32.add i32.const 12 array.new_fixed $list 3 i32.const 1 struct.new $cell i64.const 0 struct.new $root)
  (export "length" (func $length))
  (export "element" (func 2))
  (export "past-end" (func 3))
  (export "last" (func 5))
  (export "swap" (func 4))
  (export "call" (func 1))
  (func $length (type $action) (result i32)
    i32.const 3
  )
  (func (;1;) (type $action) (result i32)
    i32.const 3
  )
  (func (;2;) (type $action) (result i32)
    i32.const 10
  )
  (func (;3;) (type $action) (result i32)
    global.get $root
    struct.get $root 0
    i32.const 3
    array.get $list
  )
  (func (;4;) (type 5) (param i32) (result i32)
    (local (ref $cell))
    global.get $root
    struct.get $root 1
    local.tee 1
    struct.get $cell 0
    local.get 1
    local.get 0
    struct.set $cell 0
  )
  (func (;5;) (type 4) (result i64)
    i64.const 2
  )
)
