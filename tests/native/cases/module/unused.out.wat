(module
  (type $first (func (result i32)))
  (type (;1;) (func (param i32)))
  (type (;2;) (func))
  (import "host" "log" (func $log (type 1) (param i32)))
  (table $initialized 1 funcref ref.func $inTable)
  (memory $vectors 1)
  (global $held (ref $first) ref.func $inGlobal)
  (export "table" (table $initialized))
  (export "vector" (func 4))
  (start $start)
  (func $inTable (type $first) (result i32)
    i32.const 1
  )
  (func $inGlobal (type $first) (result i32)
    i32.const 2
  )
  (func $start (type 2)
    global.get $held
    call_ref $first
    call $log
  )
  (func (;4;) (type $first) (result i32)
    i32.const 0
    v128.load
    i32x4.extract_lane 0
  )
  (data (;0;) (offset i32.const 0) "read")
)
