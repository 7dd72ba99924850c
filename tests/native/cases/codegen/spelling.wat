;; Constants use their shortest encoding.
;; policy: {"level": "Oz"}
;; applies: shorter-spelling converted-constant
(module
  (func (export "add") (param i32) (result i32) (i32.add (local.get 0) (i32.const 64)))
  (func (export "below") (param i32) (result i32) (i32.lt_u (local.get 0) (i32.const 64)))
  (func (export "scale") (param f64) (result f64) (f64.mul (local.get 0) (f64.const 10)))
  (func (export "negative-zero") (result f64) (f64.const -0)))
