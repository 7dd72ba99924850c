;; Rules apply to the results of other rules, and comparisons are combined only if their bounds allow it.
;; applies: add-constants add-shifted-offsets gt-s-or-eq either-negative negative-or-above shr-s-to-sign rotate-back
(module
  (func (export "chain") (param $x i32) (result i32)
    (i32.sub (i32.sub (i32.add (local.get $x) (i32.const 40)) (i32.const 9)) (i32.const 2)))
  (func (export "scaled i32 i32") (param $x i32) (param $y i32) (result i32)
    (i32.add (i32.add (local.get $x) (i32.const 4)) (i32.shl (i32.sub (local.get $y) (i32.const 1)) (i32.const 2))))
  (func (export "at-least") (param $x i32) (result i32)
    (i32.or (i32.gt_s (local.get $x) (i32.const 7)) (i32.eq (local.get $x) (i32.const 7))))
  (func (export "signs i64 i64") (param $x i64) (param $y i64) (result i32)
    (i32.or (i64.lt_s (local.get $x) (i64.const 0)) (i64.lt_s (local.get $y) (i64.const 0))))
  (func (export "outside") (param $x i32) (result i32)
    (i32.or (i32.lt_s (local.get $x) (i32.const 0)) (i32.gt_s (local.get $x) (i32.const 9))))
  (func (export "unknown-bound i32 i32") (param $x i32) (param $y i32) (result i32)
    (i32.or (i32.lt_s (local.get $x) (i32.const 0)) (i32.gt_s (local.get $x) (local.get $y))))
  (func (export "sign") (param $x i32) (result i32)
    (i32.shr_s (i32.shr_s (local.get $x) (i32.const 17)) (i32.const 18)))
  (func (export "rotate") (param $x i32) (result i32)
    (i32.rotr (i32.rotl (local.get $x) (i32.const 3)) (i32.const 3))))
