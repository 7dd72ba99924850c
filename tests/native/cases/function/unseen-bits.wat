;; A masked signed load becomes unsigned, and constants keep only the bits that a store or a shift demands.
;; applies: fuse-access shorter-mask
(module
  (memory (export "memory") 1 1)
  (data (i32.const 0) "\fe\ff")
  (func (export "load") (result i32) (i32.and (i32.load16_s (i32.const 0)) (i32.const 0xffff)))
  (func (export "store") (i64.store16 (i32.const 8) (i64.const 0x12340005)))
  (func (export "shift i64") (param i64) (result i64) (i64.shr_u (local.get 0) (i64.const 1000))))
