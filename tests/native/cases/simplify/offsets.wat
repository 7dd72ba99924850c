;; An added constant is folded into the memory offset only if the sum cannot wrap.
;; policy: {"level": "Oz"}
;; applies: fold-offset
(module
  (memory (export "memory") 1 1)
  (func (export "may-wrap") (param $p i32) (result i32) (i32.load (i32.add (local.get $p) (i32.const 8))))
  (func (export "cannot") (param $p i32) (result i32)
    (i32.add (i32.load (local.get $p)) (i32.load (i32.add (local.get $p) (i32.const 8))))))
