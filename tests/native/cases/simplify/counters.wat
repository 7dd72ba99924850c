;; A counter's range makes a mask redundant. In the last three cases, the counter skips its bound or starts beyond it.
;; applies: needless-mask
(module
  (import "host" "log" (func $log (param i32)))
  (func (export "up") (local $i i32)
    (local.set $i (i32.const 0))
    (loop $next
      (call $log (i32.and (local.get $i) (i32.const 7)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 8)))))
  (func (export "exact") (local $i i32)
    (local.set $i (i32.const 0))
    (loop $next
      (call $log (i32.and (local.get $i) (i32.const 15)))
      (br_if $next (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 4))) (i32.const 16)))))
  (func (export "down") (local $i i32)
    (local.set $i (i32.const 7))
    (loop $next
      (call $log (i32.and (local.get $i) (i32.const 7)))
      (br_if $next (i32.ge_s (local.tee $i (i32.add (local.get $i) (i32.const -1))) (i32.const 0)))))
  (func (export "misses") (local $i i32)
    (local.set $i (i32.const 0))
    (loop $next
      (call $log (i32.shr_u (local.get $i) (i32.const 31)))
      (br_if $next (i32.ne (local.tee $i (i32.add (local.get $i) (i32.const 0x30000000))) (i32.const 0x40000000)))))
  (func (export "wraps") (local $i i32)
    (local.set $i (i32.const 0))
    (loop $next
      (call $log (i32.shr_u (local.get $i) (i32.const 31)))
      (br_if $next (i32.lt_s (local.tee $i (i32.add (local.get $i) (i32.const 0x30000000))) (i32.const 0x70000000)))))
  (func (export "beyond") (local $i i32)
    (local.set $i (i32.const 9))
    (loop $next
      (call $log (i32.and (local.get $i) (i32.const 7)))
      (br_if $next (i32.lt_u (local.tee $i (i32.add (local.get $i) (i32.const 1))) (i32.const 8))))))
