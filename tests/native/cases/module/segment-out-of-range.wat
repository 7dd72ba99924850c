;; An empty out-of-bounds segment traps, after the earlier segments have written to the import.
;; passes: remove-unused pack-data
;; avoids: unused-import repack-data
(module
  (import "memory" "i32 1 1" (memory $imported 1 1))
  (memory $private 1)
  (data (i32.const 0) "a")
  (data (i32.const 1) "b")
  (data (memory $private) (i32.const 65537) "")
  (data (i32.const 2) "c"))
