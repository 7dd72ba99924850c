(module
  (type (;0;) (func (result i32)))
  (type (;1;) (func (result i64)))
  (table (;0;) 2 3 funcref)
  (export "empty" (func 1))
  (export "mistyped" (func 2))
  (export "grown" (func 3))
  (elem (;0;) (offset i32.const 1) func $seven)
  (func $seven (type 0) (result i32)
    i32.const 7
  )
  (func (;1;) (type 0) (result i32)
    unreachable
  )
  (func (;2;) (type 1) (result i64)
    unreachable
  )
  (func (;3;) (type 0) (result i32)
    ref.func $seven
    i32.const 1
    table.grow 0
    drop
    i32.const 2
    call_indirect (type 0)
  )
)
