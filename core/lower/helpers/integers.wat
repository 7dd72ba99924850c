;; A helper named after an instruction implements that instruction. All helpers are WebAssembly 1.0, and none uses an
;; operation that any lowering removes.

;; Shifts take their count modulo the width, so negating it gives the other half of a rotation.
(func $i32.rotl (param $x i32) (param $count i32) (result i32)
  (i32.or (i32.shl (local.get $x) (local.get $count))
          (i32.shr_u (local.get $x) (i32.sub (i32.const 0) (local.get $count)))))

(func $i32.rotr (param $x i32) (param $count i32) (result i32)
  (i32.or (i32.shr_u (local.get $x) (local.get $count))
          (i32.shl (local.get $x) (i32.sub (i32.const 0) (local.get $count)))))

(func $i64.rotl (param $x i64) (param $count i64) (result i64)
  (i64.or (i64.shl (local.get $x) (local.get $count))
          (i64.shr_u (local.get $x) (i64.sub (i64.const 0) (local.get $count)))))

(func $i64.rotr (param $x i64) (param $count i64) (result i64)
  (i64.or (i64.shr_u (local.get $x) (local.get $count))
          (i64.shl (local.get $x) (i64.sub (i64.const 0) (local.get $count)))))

;; (x - 1) & ~x has ones exactly where x has trailing zeros.
(func $i32.ctz (param $x i32) (result i32)
  (i32.sub (i32.const 32)
           (i32.clz (i32.and (i32.sub (local.get $x) (i32.const 1)) (i32.xor (local.get $x) (i32.const -1))))))

(func $i64.ctz (param $x i64) (result i64)
  (i64.sub (i64.const 64)
           (i64.clz (i64.and (i64.sub (local.get $x) (i64.const 1)) (i64.xor (local.get $x) (i64.const -1))))))

;; Sums the bits in pairs, then in nibbles, then in bytes. The multiplication accumulates all bytes in the top byte.
(func $i32.popcnt (param $x i32) (result i32)
  (local.set $x (i32.sub (local.get $x) (i32.and (i32.shr_u (local.get $x) (i32.const 1)) (i32.const 0x55555555))))
  (local.set $x (i32.add (i32.and (local.get $x) (i32.const 0x33333333))
                         (i32.and (i32.shr_u (local.get $x) (i32.const 2)) (i32.const 0x33333333))))
  (i32.and (i32.add (local.get $x) (i32.shr_u (local.get $x) (i32.const 4))) (i32.const 0x0f0f0f0f))
  (i32.mul (i32.const 0x01010101))
  (i32.shr_u (i32.const 24)))

(func $i64.popcnt (param $x i64) (result i64)
  (i64.extend_i32_u (i32.add (call $i32.popcnt (i32.wrap_i64 (local.get $x)))
                             (call $i32.popcnt (i32.wrap_i64 (i64.shr_u (local.get $x) (i64.const 32)))))))

;; The low words are multiplied in 16-bit halves, whose products fit 32 bits. Of the products with a high word, only
;; the low 32 bits matter.
(func $i64.mul (param $a i64) (param $b i64) (result i64)
  (local $a0 i32) (local $a1 i32) (local $b0 i32) (local $b1 i32)
  (local.set $a0 (i32.and (i32.wrap_i64 (local.get $a)) (i32.const 0xffff)))
  (local.set $a1 (i32.shr_u (i32.wrap_i64 (local.get $a)) (i32.const 16)))
  (local.set $b0 (i32.and (i32.wrap_i64 (local.get $b)) (i32.const 0xffff)))
  (local.set $b1 (i32.shr_u (i32.wrap_i64 (local.get $b)) (i32.const 16)))

  (i32.mul (local.get $a1) (local.get $b1))
  (i32.add (i32.mul (i32.wrap_i64 (local.get $a)) (i32.wrap_i64 (i64.shr_u (local.get $b) (i64.const 32)))))
  (i32.add (i32.mul (i32.wrap_i64 (local.get $b)) (i32.wrap_i64 (i64.shr_u (local.get $a) (i64.const 32)))))
  (i64.extend_i32_u)
  (i64.shl (i64.const 16))
  (i64.add (i64.extend_i32_u (i32.mul (local.get $a0) (local.get $b1))))
  (i64.add (i64.extend_i32_u (i32.mul (local.get $a1) (local.get $b0))))
  (i64.shl (i64.const 16))
  (i64.add (i64.extend_i32_u (i32.mul (local.get $a0) (local.get $b0)))))

;; Divides using floating-point estimates. The four roundings have a total relative error below 2^-50, so scaling by
;; 1 - 2^-50 never overestimates. Each iteration yields 49 quotient bits, and the loop ends within four iterations.
(func $divide (param $residue i64) (param $divisor i64) (result i64)
  (local $quotient i64) (local $estimate i64)
  (if (i64.le_u (i64.or (local.get $residue) (local.get $divisor)) (i64.const 0xffffffff))
    (then (return (i64.extend_i32_u (i32.div_u (i32.wrap_i64 (local.get $residue))
                                               (i32.wrap_i64 (local.get $divisor)))))))
  (if (i64.eqz (local.get $divisor)) (then (unreachable)))
  (loop $iteration
    (if (i64.ge_u (local.get $residue) (local.get $divisor))
      (then
        (local.set $estimate (i64.trunc_f64_u (f64.mul
          (f64.div (f64.convert_i64_u (local.get $residue)) (f64.convert_i64_u (local.get $divisor)))
          (f64.const 0x1.ffffffffffff8p-1))))
        (local.set $estimate (select (i64.const 1) (local.get $estimate) (i64.eqz (local.get $estimate))))
        (local.set $quotient (i64.add (local.get $quotient) (local.get $estimate)))
        (local.set $residue (i64.sub (local.get $residue) (call $i64.mul (local.get $estimate) (local.get $divisor))))
        (br $iteration))))
  (local.get $quotient))

(func $remainder (param $dividend i64) (param $divisor i64) (result i64)
  (if (result i64) (i64.le_u (i64.or (local.get $dividend) (local.get $divisor)) (i64.const 0xffffffff))
    (then (i64.extend_i32_u (i32.rem_u (i32.wrap_i64 (local.get $dividend)) (i32.wrap_i64 (local.get $divisor)))))
    (else (i64.sub (local.get $dividend)
                   (call $i64.mul (call $divide (local.get $dividend) (local.get $divisor)) (local.get $divisor))))))

;; $i64.div_u and $i64.rem_u are short, so that they constant-fold when inlined with a constant divisor d.
;; d ^ (d - 1) exceeds d - 1 only if d is a power of two.
(func $i64.div_u (param $dividend i64) (param $divisor i64) (result i64)
  (local $mask i64)
  (local.set $mask (i64.sub (local.get $divisor) (i64.const 1)))
  (if (result i64) (i64.gt_u (i64.xor (local.get $divisor) (local.get $mask)) (local.get $mask))
    (then (i64.shr_u (local.get $dividend) (i64.sub (i64.const 63) (i64.clz (local.get $divisor)))))
    (else (call $divide (local.get $dividend) (local.get $divisor)))))

(func $i64.rem_u (param $dividend i64) (param $divisor i64) (result i64)
  (local $mask i64)
  (local.set $mask (i64.sub (local.get $divisor) (i64.const 1)))
  (if (result i64) (i64.gt_u (i64.xor (local.get $divisor) (local.get $mask)) (local.get $mask))
    (then (i64.and (local.get $dividend) (local.get $mask)))
    (else (call $remainder (local.get $dividend) (local.get $divisor)))))

(func $negate_if (param $x i64) (param $negative i64) (result i64)
  (select (i64.sub (i64.const 0) (local.get $x)) (local.get $x) (i64.lt_s (local.get $negative) (i64.const 0))))

(func $i64.div_s (param $dividend i64) (param $divisor i64) (result i64)
  (if (i32.and (i64.eq (local.get $divisor) (i64.const -1)) (i64.eq (local.get $dividend) (i64.const 0x8000000000000000)))
    (then (unreachable)))
  (call $negate_if
    (call $i64.div_u (call $negate_if (local.get $dividend) (local.get $dividend))
                     (call $negate_if (local.get $divisor) (local.get $divisor)))
    (i64.xor (local.get $dividend) (local.get $divisor))))

(func $i64.rem_s (param $dividend i64) (param $divisor i64) (result i64)
  (call $negate_if
    (call $i64.rem_u (call $negate_if (local.get $dividend) (local.get $dividend))
                     (call $negate_if (local.get $divisor) (local.get $divisor)))
    (local.get $dividend)))

(func $i32.extend8_s (param i32) (result i32) (i32.shr_s (i32.shl (local.get 0) (i32.const 24)) (i32.const 24)))
(func $i32.extend16_s (param i32) (result i32) (i32.shr_s (i32.shl (local.get 0) (i32.const 16)) (i32.const 16)))
(func $i64.extend8_s (param i64) (result i64) (i64.shr_s (i64.shl (local.get 0) (i64.const 56)) (i64.const 56)))
(func $i64.extend16_s (param i64) (result i64) (i64.shr_s (i64.shl (local.get 0) (i64.const 48)) (i64.const 48)))
(func $i64.extend32_s (param i64) (result i64) (i64.extend_i32_s (i32.wrap_i64 (local.get 0))))
