;; Call sites that pass different subtypes share a function that takes their join. A non-defaultable local is set.
;; policy: {"level": "Oz", "outline": "all"}
;; only: outline
;; applies: repeated-run
(module
  (type $base (sub (struct (field i32))))
  (type $left (sub $base (struct (field i32) (field i64))))
  (type $right (sub $base (struct (field i32) (field f32))))
  (func (export "f0") (result i32) (local $made (ref $base))
    (struct.new_default $left)
    (struct.get $base 0)
    (i32.add (i32.xor
      (i32.mul (i32.rotl (i32.xor
        (i32.mul (i32.rotl (i32.const 1) (i32.const 0x1234567)) (i32.const 0x7654321))
        (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
    (local.set $made (struct.new $base))
    (block (br_if 0 (i32.const 0)) (return (i32.const 0)))
    (struct.get $base 0 (local.get $made)))
  (func (export "f1") (result i32) (local $made (ref $base))
    (struct.new_default $right)
    (struct.get $base 0)
    (i32.add (i32.xor
      (i32.mul (i32.rotl (i32.xor
        (i32.mul (i32.rotl (i32.const 1) (i32.const 0x1234567)) (i32.const 0x7654321))
        (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))) (i32.const 0x1234567)) (i32.const 0x7654321))
      (i32.mul (i32.const 0x2468ace) (i32.const 0x13579bd))))
    (local.set $made (struct.new $base))
    (block (br_if 0 (i32.const 1)) (return (i32.const 0)))
    (struct.get $base 0 (local.get $made))))
