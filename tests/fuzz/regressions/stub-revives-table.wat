;; The stub that replaces unmatched table entries must not retain the references of its original body.
;; case: {"seed":1,"policy":{"level":"Oz","disable":["size-guard"]}}
(module
  (type $called (func (result i32)))
  (table $used 2 funcref)
  (table $unused 1 funcref)
  (elem (table $used) (i32.const 0) func $answer $stub)
  (elem (table $unused) (i32.const 0) func $other)
  (func $answer (type $called) (i32.const 42))
  (func $other (param f32))
  (func $stub (param i32) (drop (call_indirect $unused (type $called) (local.get 0))))
  (func (export "main i32") (param i32) (result i32)
    (call_indirect $used (type $called) (i32.and (local.get 0) (i32.const 1)))))
