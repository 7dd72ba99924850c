(module
  (type $box (struct (field (mut i32))))
  (type (;1;) (func (param i32) (result i32)))
  (type (;2;) (func (param (ref $box)) (result i32)))
  (export "f" (func 1))
  (func $open (type 2) (param (ref $box)) (result i32)
    local.get 0
    struct.get $box 0
  )
  (func (;1;) (type 1) (param i32) (result i32)
    local.get 0
    struct.new $box
    call $open
  )
)
