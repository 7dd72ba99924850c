;; Forward jumps through a dispatch loop become direct branches, and the backward jump is preserved.
;; policy: {"level": "Oz"}
;; applies: direct-dispatch
(module
  (import "host" "log" (func $log (param i32)))
  (func (export "f") (param $state i32) (local $turns i32)
    (loop $dispatch
      (block $third
        (block $second
          (block $first (br_table $first $second $third (local.get $state)))
          (call $log (local.get $turns))
          (local.set $state (i32.const 2))
          (br $dispatch))
        (call $log (i32.const 11)))
      (local.set $turns (i32.add (local.get $turns) (i32.const 1)))
      (local.set $state (i32.const 0))
      (br_if $dispatch (i32.lt_u (local.get $turns) (i32.const 3))))))
