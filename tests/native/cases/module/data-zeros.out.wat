(module
  (type (;0;) (func))
  (import "memory" "i32 1 1" (memory $imported 1 1))
  (memory $own 1)
  (export "own" (memory $own))
  (export "init" (func 0))
  (func (;0;) (type 0)
    i32.const 64
    i32.const 0
    i32.const 7
    memory.init $own $passive
  )
  (data $passive "passive")
  (data (;1;) (offset i32.const 8) "\00\00\00\00\00\00\00\00ab\00")
  (data (;2;) (offset i32.const 20) "apart")
  (data (;3;) (memory $own) (offset i32.const 2) "ab")
  (data (;4;) (memory $own) (offset i32.const 16) "opqrstuvwxyz\00\00near")
)
