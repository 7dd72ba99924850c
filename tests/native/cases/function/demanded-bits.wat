;; A mask or a sign extension before a byte store is removed.
;; policy: {"level": "Oz"}
;; applies: unseen-change
(module
  (memory (export "memory") 1 1)
  (func (export "f") (param $a i32) (param $b i32)
    (i32.store8 (i32.const 0) (i32.add (i32.and (local.get $a) (i32.const 255)) (i32.extend16_s (local.get $b))))))
