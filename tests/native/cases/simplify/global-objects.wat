;; Immutable fields of a global's object fold to its initializer. Mutable fields do not, and an invalid index traps.
;; applies: fresh-object direct-call
(module
  (type $list (array i32))
  (type $cell (struct (field (mut i32))))
  (type $action (func (result i32)))
  (type $root (struct (field (ref $list)) (field (ref $cell)) (field i64)))
  (global $root (ref $root)
    (struct.new $root
      (array.new_fixed $list 3 (i32.const 10) (i32.add (i32.const 5) (i32.const 6)) (i32.const 12))
      (struct.new $cell (i32.const 1))
      (i64.const 2)))
  (global $action (ref $action) (ref.func $length))
  (func $length (export "length") (type $action) (array.len (struct.get $root 0 (global.get $root))))
  (func (export "element") (result i32) (array.get $list (struct.get $root 0 (global.get $root)) (i32.const 0)))
  (func (export "past-end") (result i32) (array.get $list (struct.get $root 0 (global.get $root)) (i32.const 3)))
  (func (export "last") (result i64) (struct.get $root 2 (global.get $root)))
  (func (export "swap") (param i32) (result i32)
    (struct.get $cell 0 (struct.get $root 1 (global.get $root)))
    (struct.set $cell 0 (struct.get $root 1 (global.get $root)) (local.get 0)))
  (func (export "call") (result i32) (call_ref $action (global.get $action))))
