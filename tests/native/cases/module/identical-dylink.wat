;; Table entries are not merged in a dynamically linked module, since the linker compares them by identity.
;; passes: merge-identical
;; avoids: identical-function
(module
  (@custom "dylink.0" (before first) "\01\04\00\00\02\00")
  (import "table" "i32 2 2" (table 2 2 funcref))
  (elem (i32.const 0) $first $second)
  (func $first (result i32) (i32.add (i32.const 1000) (i32.const 2000)))
  (func $second (result i32) (i32.add (i32.const 1000) (i32.const 2000))))
