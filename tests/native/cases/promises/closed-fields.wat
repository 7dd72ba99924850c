;; policy: {"level": "Oz", "closedWorld": true}
;; only: closed-world simplify dead-code
;; applies: constant-field only-target unread-field
(module
  (type $method (func (param i32 i32) (result i32)))
  (type $box (struct (field $value i64)))
  (type $object (struct (field $method (ref $method)) (field $unread (mut i32)) (field $count (mut i32))
    (field $payload anyref)))
  (global $held (mut (ref null $object)) (ref.null none))
  (func $square (type $method) (i32.mul (local.get 0) (local.get 1)))
  (func (export "make i32") (param i32)
    (global.set $held (struct.new $object (ref.func $square) (local.get 0) (local.get 0)
      (struct.new $box (i64.extend_i32_u (local.get 0))))))
  (func (export "use i32") (param i32) (result i32 i64)
    (struct.set $object $unread (global.get $held) (local.get 0))
    (call_ref $method (local.get 0) (struct.get $object $count (global.get $held))
      (struct.get $object $method (global.get $held)))
    (struct.get $box $value (ref.cast (ref $box) (struct.get $object $payload (global.get $held)))))
  (elem declare func $square))
