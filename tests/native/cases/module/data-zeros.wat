;; Zeros that overwrite an earlier segment still take effect, and zeros in an imported memory are preserved.
;; policy: {"level": "Oz"}
;; passes: pack-data
;; applies: repack-data
(module
  (import "memory" "i32 1 1" (memory $imported 1 1))
  (memory $own (export "own") 1)
  (data (memory $own) (i32.const 0) "\00\00abcdefghijklmnopqrstuvwxyz\00")
  (data (memory $own) (i32.const 4) "\00\00\00\00\00\00\00\00\00\00\00\00")
  (data (memory $own) (i32.const 30) "near")
  (data $passive "passive")
  (data (memory $imported) (i32.const 8) "\00\00\00\00\00\00\00\00a")
  (data (memory $imported) (i32.const 17) "b\00")
  (data (memory $imported) (i32.const 20) "apart")
  (func (export "init") (memory.init $own $passive (i32.const 64) (i32.const 0) (i32.const 7))))
