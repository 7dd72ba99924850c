;; A tag that no `try_table` catches adds no handler type, and therefore no `exnref`, to the module.
;; case: {"seed":1,"policy":{"level":"Oz","disable":["size-guard","remove-unused"]}}
(module
  (tag (param i32))
  (func (export "f") (result i32 i32) (i32.const 1) (i32.const 2)))
