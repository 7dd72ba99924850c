;; An object is a count and a value. Once the policy names $retain and $release,
;; pairs of them cancel, and a release that cannot be the last skips the test.
(module
  (memory 1)
  (global $freed (mut i32) (i32.const 0))
  (data (i32.const 16) "\01\00\00\00\15\00\00\00")

  (func $retain (export "retain") (param $object i32)
    (i32.store (local.get $object) (i32.add (i32.load (local.get $object)) (i32.const 1))))

  (func $releaseShared (export "releaseShared") (param $object i32)
    (i32.store (local.get $object) (i32.sub (i32.load (local.get $object)) (i32.const 1))))

  (func $release (export "release") (param $object i32)
    (i32.store (local.get $object) (i32.sub (i32.load (local.get $object)) (i32.const 1)))
    (if (i32.eqz (i32.load (local.get $object)))
      (then (global.set $freed (i32.add (global.get $freed) (i32.const 1))))))

  ;; Nothing between the two could free the object or read its count.
  (func $double (export "double") (param $object i32) (result i32)
    (local $value i32)
    (call $retain (local.get $object))
    (local.set $value (i32.shl (i32.load offset=4 (local.get $object)) (i32.const 1)))
    (call $release (local.get $object))
    (local.get $value))

  ;; This function reads the count, so the pair is kept. The caller still owns a reference.
  (func $count (export "count") (param $object i32) (result i32)
    (local $value i32)
    (call $retain (local.get $object))
    (local.set $value (i32.load (local.get $object)))
    (call $release (local.get $object))
    (local.get $value))

  (func $freed (export "freed") (result i32) (global.get $freed)))
