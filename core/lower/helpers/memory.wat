;; The placeholders and bounds checks for bulk_memory.wat.in, and copies between 32-bit and 64-bit memories.

;; The linker replaces these placeholders with the instruction's memories, which may be the same memory.
(memory $to32 0)
(memory $from32 0)
(memory $to64 i64 0)
(memory $from64 i64 0)
;; The linker replaces each read of these globals with the base-2 logarithm of that memory's page size.
(global $to.page i64 (i64.const 16))
(global $from.page i64 (i64.const 16))
;; Placeholder for the function that encodes a segment. Returns the eight bytes at offset 8 * $index.
(func $segment (param $index i32) (result i64) (unreachable))

(func $check.to32 (param $start i32) (param $length i32)
  (if (i64.gt_u (i64.add (i64.extend_i32_u (local.get $start)) (i64.extend_i32_u (local.get $length)))
                (i64.shl (i64.extend_i32_u (memory.size $to32)) (global.get $to.page)))
    (then (unreachable))))

(func $check.from32 (param $start i32) (param $length i32)
  (if (i64.gt_u (i64.add (i64.extend_i32_u (local.get $start)) (i64.extend_i32_u (local.get $length)))
                (i64.shl (i64.extend_i32_u (memory.size $from32)) (global.get $from.page)))
    (then (unreachable))))

(func $check.to64 (param $start i64) (param $length i64)
  (if (i32.or (i64.gt_u (i64.add (local.get $start) (local.get $length))
                        (i64.shl (memory.size $to64) (global.get $to.page)))
              (i64.lt_u (i64.add (local.get $start) (local.get $length)) (local.get $start)))
    (then (unreachable))))

(func $check.from64 (param $start i64) (param $length i64)
  (if (i32.or (i64.gt_u (i64.add (local.get $start) (local.get $length))
                        (i64.shl (memory.size $from64) (global.get $from.page)))
              (i64.lt_u (i64.add (local.get $start) (local.get $length)) (local.get $start)))
    (then (unreachable))))

;; A 32-bit and a 64-bit memory are distinct, so the ranges cannot overlap.
(func $memory.copy.32.64 (param $to i32) (param $from i64) (param $length i32)
  (call $check.to32 (local.get $to) (local.get $length))
  (call $check.from64 (local.get $from) (i64.extend_i32_u (local.get $length)))
  (loop $bytes
    (if (local.get $length)
      (then
        (local.set $length (i32.sub (local.get $length) (i32.const 1)))
        (i32.store8 $to32 (i32.add (local.get $to) (local.get $length))
          (i32.load8_u $from64 (i64.add (local.get $from) (i64.extend_i32_u (local.get $length)))))
        (br $bytes)))))

(func $memory.copy.64.32 (param $to i64) (param $from i32) (param $length i32)
  (call $check.to64 (local.get $to) (i64.extend_i32_u (local.get $length)))
  (call $check.from32 (local.get $from) (local.get $length))
  (loop $bytes
    (if (local.get $length)
      (then
        (local.set $length (i32.sub (local.get $length) (i32.const 1)))
        (i32.store8 $to64 (i64.add (local.get $to) (i64.extend_i32_u (local.get $length)))
          (i32.load8_u $from32 (i32.add (local.get $from) (local.get $length))))
        (br $bytes)))))
