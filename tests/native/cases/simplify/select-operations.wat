;; Operations move into and out of a `select`, unless they may trap.
;; applies: fold-into-select factor-select select-zero
(module
  (func (export "fold") (param $c i32) (result i32)
    (i32.sub (i32.const 50) (select (i32.const 11) (i32.const 20) (local.get $c))))
  (func (export "fold-traps") (param $c i32) (result i32)
    (i32.div_u (i32.const 50) (select (i32.const 11) (i32.const 0) (local.get $c))))
  (func (export "factor f32 f32 i32") (param $x f32) (param $y f32) (param $c i32) (result f32)
    (select (f32.neg (local.get $x)) (f32.neg (local.get $y)) (local.get $c)))
  (func (export "factor-traps f32 f32 i32") (param $x f32) (param $y f32) (param $c i32) (result i32)
    (select (i32.trunc_f32_s (local.get $x)) (i32.trunc_f32_s (local.get $y)) (local.get $c)))
  (func (export "zero") (param $x i32) (result i32) (select (i32.const 0) (local.get $x) (local.get $x))))
