(module
  (rec
    (type $object (struct (field i32)))
    (type $method (func (param (ref $object) i32) (result i32)))
  )
  (type (;2;) (func (param i32)))
  (type (;3;) (func (result i32)))
  (global $held (mut (ref $object)) i32.const 1 struct.new $object)
  (export "make i32" (func 1))
  (export "use" (func 2))
  (func $scaled (type $method) (param (ref $object) i32) (result i32)
    local.get 0
    struct.get $object 0
    i32.const 3
    i32.mul
  )
  (func (;1;) (type 2) (param i32)
    local.get 0
    struct.new $object
    global.set $held
  )
  (func (;2;) (type 3) (result i32)
    global.get $held
    i32.const 3
    call $scaled
  )
)
