;; A guard is a check that traps: ref.cast or ref.as_non_null.
;; By default a guard is removed only if it always passes, or another check implies it.
;; With "Traps never happen", each is relaxed to the weakest check that its uses need.
;; Try it both ways.
(module
  (type $Shape (sub (struct (field $id i32))))
  (type $Circle (sub $Shape (struct (field $id i32) (field $radius i32))))

  ;; Reads only a field of $Shape, so the cast to $Circle is stronger than needed.
  (func $idOf (export "idOf") (param $shape (ref null $Shape)) (result i32)
    (local $circle (ref null $Circle))
    (local.set $circle (ref.cast (ref $Circle) (local.get $shape)))
    (struct.get $Shape $id (local.get $circle)))

  ;; The first cast implies both of the other guards.
  (func $area (export "area") (param $shape anyref) (result i32)
    (i32.mul
      (struct.get $Circle $radius (ref.cast (ref $Circle) (local.get $shape)))
      (struct.get $Circle $radius
        (ref.cast (ref $Circle) (ref.as_non_null (local.get $shape))))))

  (func $demo (export "demo") (param $radius i32) (result i32)
    (call $area (struct.new $Circle (i32.const 7) (local.get $radius)))))
