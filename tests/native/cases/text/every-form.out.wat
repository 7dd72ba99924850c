(module
  (rec
    (type $node (sub (struct (field (mut i32)) (field (ref null $node)) (field i8))))
    (type $leaf (sub final $node (struct (field (mut i32)) (field (ref null $node)) (field i8))))
  )
  (type $bytes (array (mut i8)))
  (type $pair (func (param i32) (result i32 i32)))
  (type (;4;) (func (param f64)))
  (type (;5;) (func (param i32)))
  (type (;6;) (func))
  (type (;7;) (func (param i32) (result i32)))
  (import "host" "log" (func $log (type 4) (param f64)))
  (import "global" "i32" (global $base i32))
  (table $plain 4 8 funcref)
  (table $filled i64 2 (ref func) ref.func $twice)
  (memory $first 1)
  (memory $second i64 1 2)
  (tag $oops (type 5) (param i32))
  (global $sum (mut i32) global.get $base i32.const -1 i32.add)
  (export "plain" (table $plain))
  (export "first" (memory $first))
  (export "sum" (global $sum))
  (export "storage i32" (func 3))
  (export "control i32" (func 4))
  (start $"a name\0a(with trouble)")
  (elem (;0;) (offset i32.const 1) func $twice $"a name\0a(with trouble)")
  (elem $spare funcref (item ref.null func) (item ref.func $twice))
  (func $twice (type $pair) (param i32) (result i32 i32)
    local.get 0
    local.get 0
  )
  (func $"a name\0a(with trouble)" (type 6)
    f64.const -0
    call $log
    f64.const 1234.625
    call $log
    f64.const 0xccccccccccccdp-55
    call $log
    f64.const 0x01p-1074
    call $log
    f64.const 0x5f90f22001d67p946
    call $log
    f64.const -inf
    call $log
    f32.const 0x01p-149
    f64.promote_f32
    call $log
    i32.const 0
    f32.const -nan:0x1234
    i32.reinterpret_f32
    i32.store
  )
  (func (;3;) (type 7) (param i32) (result i32)
    i64.const 1
    i32.const 0
    i32.const 3
    memory.init $second $loose
    i32.const 32
    i64.const 0
    i32.const 4
    memory.copy $first $second
    i32.const 2
    i32.const 0
    i32.const 2
    table.init $spare
    i32.const 0
    v128.const i32x4 0x01 0x02 0x03 0x04
    v128.const i32x4 0xffffffff 0xffffffff 0x07 0x00
    i8x16.shuffle 0 1 2 19 4 5 6 7 8 9 10 11 12 13 14 31
    v128.store8_lane offset=40 3
    i64.const 0
    i32.load16_u $second offset=1 align=1
    i64.const 1
    call_indirect $filled (type $pair)
    i32.add
  )
  (func (;4;) (type 7) (param i32) (result i32)
    (local anyref)
    local.get 0
    ref.null none
    i32.const 7
    struct.new $leaf
    local.set 1
    block (result i32)
      try_table (catch $oops 0)
        block
          block
            local.get 0
            br_table 1 0 1
          end
          i32.const 3
          throw $oops
        end
      end
      block (result (ref $node))
        local.get 1
        br_on_cast 0 anyref (ref $node)
        unreachable
      end
      struct.get_u $node 2
    end
    local.get 1
    ref.test (ref null $bytes)
    if (type $pair) (param i32) (result i32 i32)
      i32.const 1
    else
      i32.const 1
      i32.const 2
      array.new_fixed $bytes 2
      array.len
    end
    i32.sub
  )
  (data (;0;) (offset i32.const 8) "plain \22quoted\22 \5c \00\ff")
  (data $loose "abc")
  (data (;2;) (memory $second) (offset i64.const 0) "x")
)
