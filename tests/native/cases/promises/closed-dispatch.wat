;; policy: {"level": "Oz", "closedWorld": true}
;; only: closed-world simplify dead-code remove-unused
;; applies: only-target only-value never-runs uncalled-slot
(module
  (type $object (struct (field $class i32) (field $size i32)))
  (type $method (func (param (ref $object) i32) (result i32)))
  (table funcref (elem $scaled $scaled $never))
  (global $held (mut (ref $object)) (struct.new $object (i32.const 0) (i32.const 1)))
  (func $scaled (type $method) (i32.mul (struct.get $object $size (local.get 0)) (local.get 1)))
  (func $never (type $method)
    (global.set $held (struct.new $object (i32.const 2) (local.get 1)))
    (local.get 1))
  (func (export "make i32") (param i32) (global.set $held (struct.new $object (i32.const 1) (local.get 0))))
  (func (export "use") (result i32)
    (call_indirect (type $method) (global.get $held) (i32.const 3) (struct.get $object $class (global.get $held)))))
