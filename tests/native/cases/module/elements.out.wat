(module
  (type (;0;) (func (result i32)))
  (type (;1;) (func (param i32) (result i32)))
  (table (;0;) 6 funcref)
  (export "table" (table 0))
  (elem (;0;) (offset i32.const 1) func $a $b $a)
  (func $a (type 0) (result i32)
    i32.const 1
  )
  (func $b (type 1) (param i32) (result i32)
    i32.const 2
  )
)
