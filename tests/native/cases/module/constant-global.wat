;; A program pass and function passes run in isolation, in the order of the `passes` directive.
;; passes: globals simplify dead-code remove-unused
;; applies: globals unused-global
(module
  (global $limit (mut i32) (i32.const 7))
  (global $unread (mut i32) (i32.const 0))
  (func $run (export "run i32") (param i32) (result i32)
    (global.set $unread (local.get 0))
    (i32.add (global.get $limit) (i32.const 1))))
