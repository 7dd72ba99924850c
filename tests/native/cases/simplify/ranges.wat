;; A branch condition narrows a range, which folds later comparisons and masks.
;; policy: {"level": "Oz"}
;; applies: known-branch needless-mask
(module
  (import "host" "log" (func $log (param i32)))
  (func (export "f") (param $x i32)
    (if (i32.lt_u (local.get $x) (i32.const 10))
      (then
        (if (i32.gt_s (local.get $x) (i32.const 20)) (then (call $log (i32.const -1))))
        (call $log (i32.and (local.get $x) (i32.const 255)))))
    (call $log (i32.and (local.get $x) (i32.const 255)))))
