;; Merged exports keep distinct identities through a thunk, whose tail call lets a cycle run in constant stack space.
;; only: merge-identical
;; applies: identical-body
(module
  (type $step (func (param i32) (result i32)))
  (table 1 funcref)
  (elem (i32.const 0) $second)
  (func $first (export "first") (type $step)
    (if (i32.eqz (local.get 0)) (then (return (i32.const 7))))
    (return_call_indirect (type $step) (i32.sub (local.get 0) (i32.const 1)) (i32.const 0)))
  (func $second (export "second") (type $step)
    (if (i32.eqz (local.get 0)) (then (return (i32.const 7))))
    (return_call_indirect (type $step) (i32.sub (local.get 0) (i32.const 1)) (i32.const 0)))
  (func (export "deep") (result i32) (call $second (i32.const 1000000))))
