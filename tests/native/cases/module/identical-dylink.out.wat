(module
  (type (;0;) (func (result i32)))
  (import "table" "i32 2 2" (table (;0;) 2 2 funcref))
  (elem (;0;) (offset i32.const 0) func $first $second)
  (func $first (type 0) (result i32)
    i32.const 1000
    i32.const 2000
    i32.add
  )
  (func $second (type 0) (result i32)
    call $first
  )
)
