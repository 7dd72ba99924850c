(module
  (type $base (sub (func (result i32))))
  (type $derived (sub $base (func (result i32))))
  (type $late (func (result i64)))
  (type $never (func (result f32)))
  (type (;4;) (func (param i32) (result i32)))
  (table (;0;) 4 funcref)
  (export "call i32" (func 3))
  (elem (;0;) (offset i32.const 0) func $alsoUnmatched $subtype $reachedLate $alsoUnmatched)
  (func $subtype (type $derived) (result i32)
    i32.const 2
    call_indirect (type $late)
    i32.wrap_i64
  )
  (func $reachedLate (type $late) (result i64)
    i64.const 7
  )
  (func $alsoUnmatched (type $never) (result f32)
    unreachable
  )
  (func (;3;) (type 4) (param i32) (result i32)
    local.get 0
    i32.const 3
    i32.and
    call_indirect (type $base)
  )
)
