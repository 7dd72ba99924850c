(module
  (type (;0;) (func (result i32)))
  (type (;1;) (func))
  (type (;2;) (func (param i64) (result i64)))
  (memory (;0;) 1 1)
  (export "memory" (memory 0))
  (export "load" (func 0))
  (export "store" (func 1))
  (export "shift i64" (func 2))
  (func (;0;) (type 0) (result i32)
    i32.const 0
    i32.load16_u
  )
  (func (;1;) (type 1)
    i32.const 0
    i64.const 5
    i64.store16 offset=8
  )
  (func (;2;) (type 2) (param i64) (result i64)
    local.get 0
    i64.const 40
    i64.shr_u
  )
  (data (;0;) (offset i32.const 0) "\fe\ff")
)
