;; the output behaves differently
;; event 2
;;   input:  log 0 | 
;;   output: log 2130706432 | 
;; needs: codegen, move-to-use
;; case: {"seed":7100336,"policy":{"level":"O3","disable":[]}}
(module
  (type $t0 (func (param v128 i32 i32 i32) (result v128 i32)))
  (import "host" "log" (func $log_i32 (param i32)))
  (table $table0 i32 9 13 funcref)
  (elem  (i32.const 0) func $f0 $f0 $f0)
  (func $f0 (type $t0) (param $p0 v128) (param $p1 i32) (param $p2 i32) (param $p3 i32) (result v128 i32)
    (local $v0 i32)
    (local $v2 i32)
    (local $v6 i32)
    (i32.eqz (global.get $fuel))
    if
      (return (v128.const i64x2 0 0) (i32.const 0))
    end
    (global.set $fuel (i32.sub (global.get $fuel) (i32.const 1)))
    block $l0 (result f32)
      loop $l1 (result f32)
        (i32.gt_u (local.tee $v6 (local.get $v6)) (i32.const 5))
        if
          (br $l0 (f32.const 206))
        end
        (br_if $l1 (i32.const 0))
        (f32.const 0x1p127)
      end
    end
    i32.reinterpret_f32
    local.set $v2
    (call $f0 (v128.const i64x2 0 0) (i32.const 0) (i32.const 215) (i32.const 0))
    (local.set $v0)
    (i32.xor (local.get $v0) (local.get $v2))
  )
  (func $f6 (type $t0) (param $p0 v128) (param $p1 i32) (param $p2 i32) (param $p3 i32) (result v128 i32)
    (call_indirect $table0 (type $t0) (v128.const i64x2 0 0) (i32.const 0) (i32.const 215) (i32.const 16) (i32.const 0))
  )
  (func $main0 (param $p0 i32) (param $p1 i32) (param $p2 i64)
    (local $v7 v128)
    (local $v8 i32)
    (call $f6 (v128.const i64x2 0 0) (i32.const 0) (i32.const 128) (i32.const 0))
    (local.set $v8)
    (local.set $v7)
    (call $log_i32 (local.get $v8))
  )
  (export "main0 i32 i32 i64" (func $main0))
  (global $fuel (mut i32) (i32.const 30))
)
