;; policy: {"level": "Oz", "closedWorld": true}
;; only: closed-world simplify dead-code
;; applies: never-allocated merge-types regroup-types
(module
  (rec
    (type $animal (sub (struct (field i32))))
    (type $cat (sub $animal (struct (field i32))))
    (type $dog (sub $animal (struct (field i32))))
    (type $dodo (sub $animal (struct (field i32))))
    (type $method (func (param f64 i32) (result i32))))
  (table funcref (elem $same $negated))
  (global $pet (mut (ref $animal)) (struct.new $animal (i32.const 0)))
  (func $same (type $method) (local.get 1))
  (func $negated (type $method) (i32.sub (i32.const 0) (local.get 1)))
  (func (export "adopt i32") (param i32)
    (global.set $pet (if (result (ref $animal)) (i32.and (local.get 0) (i32.const 1))
      (then (struct.new $cat (local.get 0)))
      (else (struct.new $dog (local.get 0))))))
  (func (export "ask i32") (param i32) (result i32 i32 i32)
    (ref.test (ref $cat) (global.get $pet))
    (ref.test (ref $dodo) (global.get $pet))
    (call_indirect (type $method) (f64.const 1) (struct.get $animal 0 (global.get $pet))
      (i32.and (local.get 0) (i32.const 1)))))
