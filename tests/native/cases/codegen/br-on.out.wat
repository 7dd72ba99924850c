(module
  (type $box (struct (field i32)))
  (type (;1;) (func (param i32)))
  (type (;2;) (func (param i32) (result i32)))
  (global $kept (mut anyref) ref.null any)
  (export "set" (func 0))
  (export "f" (func 1))
  (func (;0;) (type 1) (param i32)
    local.get 0
    struct.new $box
    ref.null any
    local.get 0
    select (result anyref)
    global.set $kept
  )
  (func (;1;) (type 2) (param i32) (result i32)
    local.get 0
    i32.eqz
    if
      global.get $kept
      br_on_null 0
      ref.test (ref $box)
      return
    end
    local.get 0
    ref.i31
    global.set $kept
    i32.const -1
  )
)
