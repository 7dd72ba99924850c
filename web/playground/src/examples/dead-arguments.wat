;; $even and $odd pass $steps to each other, and no result depends on it.
;; Its only uses form a cycle, so it is removed from both.
(module
  (func $even (param $n i32) (param $steps i32) (result i32)
    (if (result i32) (i32.eqz (local.get $n))
      (then (i32.const 1))
      (else (call $odd (i32.sub (local.get $n) (i32.const 1))
                       (i32.add (local.get $steps) (i32.const 1))))))

  (func $odd (param $n i32) (param $steps i32) (result i32)
    (if (result i32) (i32.eqz (local.get $n))
      (then (i32.const 0))
      (else (call $even (i32.sub (local.get $n) (i32.const 1))
                        (i32.mul (local.get $steps) (i32.const 3))))))

  (func $isEven (export "isEven") (param $n i32) (result i32)
    (call $even (local.get $n) (local.get $n)))

  (func $isOdd (export "isOdd") (param $n i32) (result i32)
    (call $odd (local.get $n) (local.get $n))))
