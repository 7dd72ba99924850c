(module
  (rec
    (type $box (struct (field i64)))
    (type $object (struct (field (mut i32)) (field anyref)))
    (type $method (func (param i32 i32) (result i32)))
  )
  (type (;3;) (func (param i32)))
  (type (;4;) (func (param i32) (result i32 i64)))
  (global $held (mut (ref null $object)) ref.null none)
  (export "make i32" (func 1))
  (export "use i32" (func 2))
  (elem (;0;) declare func $square)
  (func $square (type $method) (param i32 i32) (result i32)
    local.get 0
    local.get 1
    i32.mul
  )
  (func (;1;) (type 3) (param i32)
    local.get 0
    local.get 0
    i64.extend_i32_u
    struct.new $box
    struct.new $object
    global.set $held
  )
  (func (;2;) (type 4) (param i32) (result i32 i64)
    global.get $held
    ref.as_non_null
    drop
    local.get 0
    global.get $held
    struct.get $object 0
    call $square
    global.get $held
    struct.get $object 1
    ref.cast (ref $box)
    struct.get $box 0
  )
)
