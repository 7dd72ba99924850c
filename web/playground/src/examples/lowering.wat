;; Operations that JavaScript lacks, and that a translator such as wasm2js needs lowered.
(module
  (func $hash (export "hash") (param $x i64) (result i64)
    (local.set $x (i64.mul (local.get $x) (i64.const 0x9e3779b97f4a7c15)))
    (i64.xor (local.get $x) (i64.rotl (local.get $x) (i64.const 31))))

  (func $average (export "average") (param $sum i64) (param $count i64) (result i64)
    (i64.div_u (local.get $sum) (local.get $count)))

  (func $distance (export "distance") (param $a i32) (param $b i32) (result i32)
    (i32.popcnt (i32.xor (local.get $a) (local.get $b))))

  (func $round (export "round") (param $x f64) (result f64)
    (f64.nearest (local.get $x))))
