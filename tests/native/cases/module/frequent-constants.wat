;; A frequently used constant with a long encoding is read from a global.
;; policy: {"level": "Oz"}
;; applies: constant-in-global
(module
  (func (export "add") (param f64) (result f64) (f64.add (local.get 0) (f64.const 0.1)))
  (func (export "sub") (param f64) (result f64) (f64.sub (local.get 0) (f64.const 0.1)))
  (func (export "mul") (param f64) (result f64) (f64.mul (local.get 0) (f64.const 0.1))))
