(module
  (type (;0;) (func (result i32)))
  (type (;1;) (func))
  (table $private 1 funcref)
  (table $public 1 funcref)
  (export "table" (table $public))
  (export "copy" (func 1))
  (elem (;0;) (offset i32.const 0) func $entry)
  (func $entry (type 0) (result i32)
    i32.const 7
  )
  (func (;1;) (type 1)
    i32.const 0
    i32.const 0
    i32.const 1
    table.copy $public $private
  )
)
