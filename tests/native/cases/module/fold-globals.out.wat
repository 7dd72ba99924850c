(module
  (type $pair (struct (field eqref) (field eqref)))
  (type $lanes (struct (field v128)))
  (type (;2;) (func (result i32)))
  (type (;3;) (func (result i64)))
  (global $twice (ref $pair) v128.const i32x4 0x01 0x00 0x02 0x00 struct.new $lanes v128.const i32x4 0x03 0x00 0x04 0x00 struct.new $lanes struct.new $pair ref.null none struct.new $pair)
  (global $root (ref $pair) global.get $twice global.get $twice struct.new $pair)
  (export "same" (func 0))
  (export "lane" (func 1))
  (func (;0;) (type 2) (result i32)
    global.get $root
    struct.get $pair 0
    global.get $root
    struct.get $pair 1
    ref.eq
  )
  (func (;1;) (type 3) (result i64)
    global.get $root
    struct.get $pair 0
    ref.cast (ref $pair)
    struct.get $pair 0
    ref.cast (ref $pair)
    struct.get $pair 1
    ref.cast (ref $lanes)
    struct.get $lanes 0
    i64x2.extract_lane 1
  )
)
