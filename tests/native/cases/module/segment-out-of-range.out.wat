(module
  (import "memory" "i32 1 1" (memory $imported 1 1))
  (memory $private 1)
  (data (;0;) (offset i32.const 0) "a")
  (data (;1;) (offset i32.const 1) "b")
  (data (;2;) (memory $private) (offset i32.const 65537) "")
  (data (;3;) (offset i32.const 2) "c")
)
