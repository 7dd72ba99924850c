;; passes: fold-globals
;; applies: fold-global
(module
  (type $pair (struct (field eqref) (field eqref)))
  (type $lanes (struct (field v128)))
  (global $first (ref $lanes) (struct.new $lanes (v128.const i64x2 1 2)))
  (global $second (ref $lanes) (struct.new $lanes (v128.const i64x2 3 4)))
  (global $once (ref $pair) (struct.new $pair (global.get $first) (global.get $second)))
  (global $twice (ref $pair) (struct.new $pair (global.get $once) (ref.null none)))
  (global $root (ref $pair) (struct.new $pair (global.get $twice) (global.get $twice)))
  (func (export "same") (result i32)
    (ref.eq (struct.get $pair 0 (global.get $root)) (struct.get $pair 1 (global.get $root))))
  (func (export "lane") (result i64)
    (i64x2.extract_lane 1 (struct.get $lanes 0 (ref.cast (ref $lanes) (struct.get $pair 1 (ref.cast (ref $pair)
      (struct.get $pair 0 (ref.cast (ref $pair) (struct.get $pair 0 (global.get $root)))))))))))
