;; A non-escaping struct is replaced by locals, and a packed field is still truncated.
;; policy: {"level": "Oz"}
;; applies: object-to-locals
(module
  (type $pair (struct (field (mut i32)) (field (mut i8))))
  (func (export "f") (param $x i32) (param $c i32) (result i32) (local $pair (ref $pair))
    (local.set $pair (struct.new $pair (local.get $x) (local.get $x)))
    (if (local.get $c) (then (struct.set $pair 1 (local.get $pair) (local.get $c))))
    (i32.add (struct.get $pair 0 (local.get $pair)) (struct.get_s $pair 1 (local.get $pair)))))
