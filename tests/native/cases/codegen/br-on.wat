;; `br_on_*` instructions are reconstructed after the round trip through SSA form.
;; policy: {"level": "Oz"}
;; applies: reference-branch
(module
  (type $box (struct (field i32)))
  (global $kept (mut anyref) (ref.null any))
  (func (export "set") (param i32)
    (global.set $kept (select (result anyref) (struct.new $box (local.get 0)) (ref.null any) (local.get 0))))
  (func (export "f") (param $c i32) (result i32)
    (block $null
      (br_if $null (local.get $c))
      (return (ref.test (ref $box) (br_on_null $null (global.get $kept)))))
    (global.set $kept (ref.i31 (local.get $c)))
    (i32.const -1)))
