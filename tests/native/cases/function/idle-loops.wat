;; A loop that only updates a counter is removed, unless its value is used or it may trap.
;; applies: only-counts
(module
  (memory (export "memory") 1 1)
  (func (export "tested-last") (local $i i32)
    (loop $next (br_if $next (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 3))) (i32.const 30)))))
  (func (export "tested-first") (local $i i32)
    (loop $next
      (if (i32.lt_s (local.get $i) (i32.const 5))
        (then (local.set $i (i32.add (local.get $i) (i32.const 1))) (br $next)))))
  (func (export "used") (result i32) (local $i i32)
    (loop $next (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 3))) (i32.const 20))))
    (local.get $i))
  (func (export "traps") (local $i i32)
    (loop $next
      (drop (i32.load offset=65520 (local.get $i)))
      (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 20))))))
