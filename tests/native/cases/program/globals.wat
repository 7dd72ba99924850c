;; Reads of a private global that never changes are folded, and writes to a global that is never read are removed.
;; policy: {"level": "Oz"}
;; applies: never-changes needless-global-write
(module
  (global $fixed (mut i32) (i32.const 3))
  (global $unread (mut i32) (i32.const 0))
  (global $seen (export "seen") (mut i32) (i32.const 0))
  (func (export "f") (param i32) (result i32)
    (i32.mul (global.get $fixed) (local.get 0))
    (global.set $fixed (i32.const 3))
    (global.set $unread (local.get 0))
    (global.set $seen (local.get 0))))
