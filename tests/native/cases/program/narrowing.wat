;; A parameter is narrowed to the type of all its arguments, so its cast is removed.
;; policy: {"level": "Oz", "disable": ["inline"]}
;; applies: narrower-type needless-cast
(module
  (type $box (struct (field (mut i32))))
  (func $open (param anyref) (result i32) (struct.get $box 0 (ref.cast (ref $box) (local.get 0))))
  (func (export "f") (param i32) (result i32) (call $open (struct.new $box (local.get 0)))))
