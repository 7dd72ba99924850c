;; Two locals that are swapped on a back edge use a parallel copy.
;; policy: {"level": "Oz"}
(module
  (import "host" "log" (func $log (param i32)))
  (func (export "f") (param $a i32) (param $b i32) (local $turns i32) (local $held i32)
    (loop $again
      (call $log (local.get $a))
      (local.set $held (local.get $a))
      (local.set $a (local.get $b))
      (local.set $b (local.get $held))
      (br_if $again (i32.ne (local.tee $turns (i32.add (local.get $turns) (i32.const 1))) (i32.const 3))))))
