;; Two imports of the same global alias each other.
;; case: {"seed":1,"policy":{"level":"Oz","disable":["size-guard"]}}
(module
  (import "global" "i32 mut" (global $first (mut i32)))
  (import "global" "i32 mut" (global $second (mut i32)))
  (func (export "main i32") (param i32) (result i32)
    (global.set $first (i32.const 1))
    (global.set $second (local.get 0))
    (global.get $first)))
