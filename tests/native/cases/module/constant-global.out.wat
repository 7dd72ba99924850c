(module
  (type (;0;) (func (param i32) (result i32)))
  (export "run i32" (func $run))
  (func $run (type 0) (param i32) (result i32)
    i32.const 8
  )
)
