;; Preserves counters that never reach their bounds, an infinite inner loop, and a store before an infinite loop.
;; avoids: only-counts overwritten
;; not run: The loops do not end.
(module
  (global $g (export "g") (mut i32) (i32.const 0))
  (func (export "odd") (local $i i32)
    (loop $next (br_if $next (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 2))) (i32.const 9)))))
  (func (export "wraps") (local $i i32)
    (loop $next (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 4))) (i32.const -2)))))
  (func (export "any-bound") (param $n i32) (local $i i32)
    (loop $next (br_if $next (i32.le_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (local.get $n)))))
  (func (export "inner") (param $c i32) (local $i i32)
    (loop $next
      (loop $spin (br_if $spin (local.get $c)))
      (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 9)))))
  (func (export "write") (param $c i32)
    (global.set $g (i32.const 1))
    (loop $spin (br_if $spin (local.get $c)))
    (global.set $g (i32.const 2))))
