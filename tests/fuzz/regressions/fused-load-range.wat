;; A load fused with a conversion must not keep the value range of its original width.
;; case: {"seed":1,"policy":{"level":"Os"}}
(module
  (import "host" "log" (func $log (param i32)))
  (memory 1)
  (data (i32.const 8) "\00\00\00\80")
  (func (export "f")
    (if (i32.lt_s (i32.wrap_i64 (i64.load32_u (i32.const 8))) (i32.const 5))
      (then (call $log (i32.lt_s (i32.wrap_i64 (i64.load32_u (i32.const 8))) (i32.const 0)))))))
