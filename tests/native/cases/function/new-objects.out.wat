(module
  (type $node (struct (field (mut i32)) (field (mut (ref null $node)))))
  (type $bytes (array (mut i8)))
  (type (;2;) (func (param i32)))
  (type (;3;) (func (result i32)))
  (type (;4;) (func (param i32) (result i32)))
  (import "host" "mutateHostState" (func $mutateHostState (type 2) (param i32)))
  (import "host" "throw" (func $throw (type 2) (param i32)))
  (global $last (mut (ref null $node)) ref.null $node)
  (export "last" (func 2))
  (export "merged" (func 3))
  (export "escaped" (func 5))
  (export "array" (func 4))
  (export "past-end" (func 7))
  (export "distinct" (func 8))
  (export "same" (func 6))
  (func (;2;) (type 3) (result i32)
    global.get $last
    struct.get $node 0
  )
  (func (;3;) (type 2) (param i32)
    (local (ref $node))
    local.get 0
    ref.null $node
    struct.new $node
    local.tee 1
    local.get 1
    struct.set $node 1
    local.get 1
    global.set $last
  )
  (func (;4;) (type 4) (param i32) (result i32)
    local.get 0
    i32.const 24
    i32.shl
    i32.const 24
    i32.shr_s
  )
  (func (;5;) (type 2) (param i32)
    (local (ref $node))
    struct.new_default $node
    local.tee 1
    global.set $last
    local.get 0
    call $throw
    local.get 1
    i32.const 9
    struct.set $node 0
  )
  (func (;6;) (type 3) (result i32)
    (local (ref $node) (ref $node))
    struct.new_default $node
    local.tee 1
    global.set $last
    i32.const 0
    call $mutateHostState
    local.get 1
    global.get $last
    ref.eq
  )
  (func (;7;) (type 3) (result i32)
    i32.const 2
    array.new_default $bytes
    i32.const 2
    array.get_u $bytes
  )
  (func (;8;) (type 3) (result i32)
    i32.const 0
  )
)
