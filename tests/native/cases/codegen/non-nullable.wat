;; A local that merges non-nullable values at a join is declared nullable.
;; policy: {"level": "Oz"}
(module
  (type $box (struct (field (mut i32))))
  (global $a (mut (ref $box)) (struct.new_default $box))
  (global $b (mut (ref $box)) (struct.new $box (i32.const 1)))
  (func (export "f") (param $c i32) (result i32)
    (if (result (ref $box) (ref $box)) (local.get $c)
      (then (global.get $b) (global.get $a))
      (else (global.get $a) (struct.new $box (local.get $c))))
    (global.set $b)
    (if (param (ref $box)) (local.get $c) (then (global.set $a)) (else (global.set $b)))
    (i32.sub (struct.get $box 0 (global.get $a)) (struct.get $box 0 (global.get $b)))))
